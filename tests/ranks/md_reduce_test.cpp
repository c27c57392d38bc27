#include "md_reduce/system.hpp"
#include "ranks/world.hpp"

namespace psammos::test {
namespace {

using namespace md;

/// The members that a rank owns, if atom a belongs to rank (a / run) mod ranks.
System owned(System system, const Communicator& ranks, int run) {
  const System whole = system;
  system.indices.clear();
  for (std::size_t g = 0; g + 1 < whole.offsets.size(); ++g) {
    for (auto i = whole.offsets[g]; i < whole.offsets[g + 1]; ++i) {
      if (whole.indices[i] / run % ranks.size() == ranks.rank())
        system.indices.push_back(whole.indices[i]);
    }
    system.offsets[g + 1] = std::int64_t(system.indices.size());
  }
  return system;
}

Numbers forces_of(Restraints& restraints, const Atoms& atoms, const Communicator& ranks) {
  const DeviceArray<double> forces("forces", 3 * atoms.positions.size);
  restraints.apply({}, atoms, Table<double>(forces.data(), atoms.positions.size, 3));
  ranks.sum({}, forces);
  return download({}, forces);
}

}  // namespace

TEST_CASE("atoms split over ranks give the same centres, gyration and forces", "[.ranks]") {
  const Communicator ranks = world();
  System whole(GENERATE(std::vector{1, 7}, std::vector{1, 3, 40, 9000, 2}), 3000, 50);
  const Atoms atoms = whole.atoms();
  const std::vector<Spring> springs{{0, 1, 3, {}, 2}, {1, Spring::point, 5}};
  Groups serial = whole.groups();
  serial.compute_gyration({}, atoms);
  Restraints serial_restraints({}, serial, springs);
  const Numbers expected = forces_of(serial_restraints, atoms, {});

  Groups groups = owned(whole, ranks, 7).groups({.ranks = ranks});
  Restraints restraints({}, groups, springs);
  // The atoms then move between ranks, and at last all to the first.
  for (const int run : {7, 1, 3000}) {
    const System own = owned(whole, ranks, run);
    if (run != 7) groups.set_members({}, own.offsets, upload({}, "indices", own.indices));
    groups.compute_gyration({}, atoms);
    CHECK(relative_difference(numbers_in(groups.host_centres({})), numbers_in(whole.centres())) <
          1e-13);
    CHECK_THAT(groups.host_gyrations({})[1].radius,
               WithinRel(serial.host_gyrations({})[1].radius, 1e-12));
    CHECK(relative_difference(forces_of(restraints, atoms, ranks), expected) < 1e-12);
    CHECK_THAT(restraints.host_totals({}).energy,
               WithinRel(serial_restraints.host_totals({}).energy, 1e-12));
  }
}

TEST_CASE("a group that is empty on all ranks is named on all", "[.ranks]") {
  System system({3, 0}, 10);
  CHECK_THAT(error_of([&] {
               Groups groups = system.groups({.names = {"a", "b"}, .ranks = world()});
               groups.compute_centres({}, system.atoms());
               groups.wait({});
             }),
             ContainsSubstring("group 'b'"));
}

}  // namespace psammos::test
