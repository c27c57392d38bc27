// Against plain sums in extended precision, and finite differences.
#include "md_reduce/system.hpp"
#include "support/checks.hpp"
#include "support/kokkos_events.hpp"

namespace psammos::test {
namespace {

using namespace md;

std::vector<int> many_sizes() {
  std::vector<int> sizes{70001, 1023, 1024, 1025, 4096, 4097, 33000};
  for (int i = 0; i < 900; ++i) sizes.push_back(1 + i % 3 * (i / 3));
  return sizes;
}

}  // namespace

TEST_CASE("centres are the same on each engine's arrays", "[md_reduce][sanitizer]") {
  const int drift = GENERATE(-100, 900);
  System system({1, 3, 40, 5000}, 3000, drift);
  const int n = system.count;
  Groups groups = system.groups({.host_visible = true});
  const auto check = [&](const Atoms& atoms) {
    groups.compute_centres({}, atoms);
    const std::vector<Centre> centres = groups.host_centres({});
    CHECK(relative_difference(numbers_in(centres), numbers_in(system.centres())) < 1e-14);
    CHECK(groups.host_visible_centres()(3).position[1] == centres[3].position[1]);
  };
  const Atoms plain = system.atoms();
  check(plain);
  const auto column = [](const auto& table, int axis) {
    return Kokkos::subview(table, Kokkos::ALL, axis);
  };
  const auto negated = [&](int atom, int axis) { return -system.image(atom, axis); };
  const auto bytes = table_of<signed char, Kokkos::LayoutRight>(n, negated);
  if (drift < 128)
    check({{column(system.positions, 0), column(system.positions, 1), column(system.positions, 2)},
           array_of<float>(n, System::mass),
           {ImageSign::namd, column(bytes, 0), column(bytes, 1), column(bytes, 2)},
           plain.cell});
  check(
      {plain.positions, plain.masses, {ImageSign::namd, table_of<short>(n, negated)}, plain.cell});
  check({plain.positions,
         plain.masses,
         {ImageSign::namd, table_of<std::int64_t>(n, negated)},
         plain.cell});
  const auto packed = [&](int bits, int sign) {
    return [&system, bits, sign](int atom) {
      std::int64_t word = 0;
      for (int axis = 2; axis >= 0; --axis)
        word = (word << bits) + sign * system.image(atom, axis) + (1 << (bits - 1));
      return word;
    };
  };
  const auto rows = table_of<double, Kokkos::LayoutRight>(
      n, [&](int atom, int axis) { return system.position(atom, axis); });
  if (drift < 512)
    check({rows, plain.masses, Images::packed(ImageSign::lammps, array_of<int>(n, packed(10, 1))),
           plain.cell});
  check({rows, plain.masses,
         Images::packed(ImageSign::namd, array_of<std::int64_t>(n, packed(21, -1))), plain.cell});
  check({table_of<double>(n, [&](int atom, int axis) { return system.unwrapped(atom, axis); }),
         plain.masses,
         Images::none(),
         {}});
}

TEST_CASE("gyration is accurate for groups of any size that have drifted far",
          "[md_reduce][sanitizer]") {
  System system(many_sizes(), 20000, 900);
  Groups groups = system.groups();
  groups.compute_gyration({}, system.atoms());
  const std::vector<Centre> centres = system.centres();
  CHECK(relative_difference(numbers_in(groups.host_centres({})), numbers_in(centres)) < 1e-13);
  const std::vector<Gyration> gyrations = groups.host_gyrations({});
  Numbers found;
  Numbers expected;
  for (std::size_t g = 0; g < centres.size(); ++g) {
    for (const Index3& axes : {Index3{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}) {
      expected.push_back(double(system.mean(g, [&](int atom) {
        return (system.unwrapped(atom, axes[0]) - centres[g].position[axes[0]]) *
               (system.unwrapped(atom, axes[1]) - centres[g].position[axes[1]]);
      })));
    }
    expected.push_back(std::sqrt(expected[7 * g] + expected[7 * g + 1] + expected[7 * g + 2]));
    found.insert(found.end(), gyrations[g].tensor, gyrations[g].tensor + 6);
    found.push_back(gyrations[g].radius);
  }
  CHECK(largest_difference(found, expected, 1) < 1e-10);
}

TEST_CASE("one or two groups of any size get their centres", "[md_reduce][sanitizer]") {
  for (const std::vector<int>& sizes :
       std::vector<std::vector<int>>{{1}, {2048, 3}, {2049}, {3, 16384}, {9001, 700}, {16385, 1}}) {
    System system(sizes, 500, 5);
    Groups groups = system.groups();
    groups.compute_centres({}, system.atoms());
    CHECK(relative_difference(numbers_in(groups.host_centres({})), numbers_in(system.centres())) <
          1e-13);
  }
}

TEST_CASE("groups follow new indices, ranges and given masses", "[md_reduce]") {
  System system({2, 300, 6000}, 6302);
  const Atoms atoms = system.atoms();
  Groups groups = system.groups();
  std::iota(system.indices.rbegin(), system.indices.rend(), 0);
  groups.set_indices({}, upload({}, "indices", system.indices));
  groups.compute_centres({}, atoms);
  CHECK(relative_difference(numbers_in(groups.host_centres({})), numbers_in(system.centres())) <
        1e-13);

  std::ranges::iota(system.indices, 0);
  Groups ranges(
      {}, system.offsets, {},
      {.inverse_masses = array_of<double>(3, [&](int g) { return 0.5 / system.mass_of(g); })});
  ranges.compute_centres({}, atoms);
  CHECK_THAT(ranges.host_centres({})[1].position[2],
             WithinRel(system.centres()[1].position[2] / 2, 1e-12));
  Groups none({}, {0});
  none.compute_gyration({}, atoms);
  CHECK(none.host_gyrations({}).empty());
}

TEST_CASE("restraint forces and virial are derivatives of the energy", "[md_reduce][sanitizer]") {
  System system({5, 9, 300, 2}, 12, 40);
  const std::vector<Spring> springs{
      {0, 1, 2.5, {0.3, -1, 2}, 1.5}, {2, 0, 4}, {1, Spring::point, 1e-3, {250, 400, 370}, 2}};
  Groups groups = system.groups();
  Restraints restraints({}, groups, springs);
  const auto forces = table_of<double>(system.count, [](int, int) { return 1; });
  restraints.apply({}, system.atoms(), forces);
  // The restraints must notice this.
  std::rotate(system.indices.begin(), system.indices.begin() + 3, system.indices.end());
  groups.set_indices({}, upload({}, "indices", system.indices));
  Kokkos::deep_copy(forces, 1.0);
  restraints.apply({}, system.atoms(), forces);
  const RestraintTotals totals = restraints.host_totals({});

  const auto energy_of = [&](const System& moved, int i = 0, int j = 0, double strain = 0) {
    const std::vector<Centre> centres = moved.centres();
    double sum = 0;
    for (const Spring& spring : springs) {
      Vector3 d = add(spring.b < 0 ? spring.offset : centres[spring.b].position,
                      centres[spring.a].position, -1);
      d[j] += strain * d[i];
      sum += spring.stiffness / 2 *
             std::pow(norm(add(d, spring.offset, spring.b < 0 ? 0 : -1)) - spring.length, 2);
    }
    return sum;
  };
  CHECK_THAT(totals.energy, WithinRel(energy_of(system), 1e-12));
  const double step = 1e-4;
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), forces);
  for (int i = 0; i < 3 * system.count; ++i) {
    System moved[2] = {system, system};
    moved[0].wrapped[i] -= step / 3;
    moved[1].wrapped[i] += step / 3;
    CHECK_THAT(found(i / 3, i % 3) - 1,
               WithinAbs((energy_of(moved[0]) - energy_of(moved[1])) / (2 * step), 1e-7));
  }
  for (int n = 0; n < 9; ++n) {
    const double slope =
        (energy_of(system, n / 3, n % 3, step) - energy_of(system, n / 3, n % 3, -step)) /
        (2 * step);
    CHECK_THAT(totals.virial[n / 3][n % 3], WithinAbs(-slope, 1e-5));
  }
}

TEST_CASE("group results repeat bit for bit, and a repeated call allocates nothing",
          "[md_reduce]") {
  System system(many_sizes(), 20000, 3);
  const Atoms atoms = system.atoms();
  Groups groups = system.groups();
  std::vector<Spring> springs(5000);
  for (int s = 0; s < 5000; ++s) springs[s] = {s % 900, s % 900 + 1 + s / 900, 1.0 + s};
  Restraints restraints({}, groups, springs);
  const Table<double> forces("forces", system.count, 3);
  const auto step = [&] {
    groups.compute_gyration({}, atoms);
    restraints.apply({}, atoms, forces);
  };
  const auto results = [&] {
    Kokkos::deep_copy(forces, 0.0);
    step();
    Numbers numbers = download({}, DeviceArray<double>(forces.data(), forces.span()));
    for (const Gyration& gyration : groups.host_gyrations({})) numbers.push_back(gyration.radius);
    numbers.push_back(restraints.host_totals({}).energy);
    return numbers;
  };
  const Numbers first = results();
  for (int repeat = 0; repeat < 10; ++repeat) REQUIRE((results() == first));
  CHECK(allocations_in(step).empty());
}

TEST_CASE("a bad group is named", "[md_reduce][errors]") {
  System system({2, 3}, 6);
  system.indices = {0, 1, 2, 3, 4};
  const Atoms atoms = system.atoms();
  const GroupOptions named{.names = {"head", "tail"}};
  CHECK_THAT(error_of([&] { Groups({}, {0, 2, 2}, {}, named); }),
             ContainsSubstring("group 'tail' is empty"));
  CHECK_THAT(error_of([&] { Groups({}, {0, 2, 5}, upload({}, "", std::vector{0, -1, 2, 3, 4})); }),
             ContainsSubstring("group 0 has the negative index -1"));
  Groups groups({}, system.offsets, upload({}, "", std::vector{0, 1, 2, 6, 4}), named);
  CHECK_THAT(error_of([&] { groups.compute_centres({}, atoms); }),
             ContainsSubstring("group 'tail' has the index 6, but positions has 6"));
  CHECK_THAT(error_of([&] { Restraints({}, groups, {{0, 2, 1}}); }),
             ContainsSubstring("springs[0] joins"));

  groups.set_indices({}, upload({}, "", system.indices));
  Restraints restraints({}, groups, {{0, 1, 1}});
  const Table<double> forces("forces", 6, 3);
  const auto massless = array_of<double>(6, [](int atom) { return atom < 2 ? 0 : 1; });
  restraints.apply({}, {atoms.positions, massless, atoms.images, atoms.cell}, forces);
  CHECK(download({}, DeviceArray<double>(forces.data(), 18)) == Numbers(18));
  CHECK_THAT(error_of([&] { groups.compute_gyration({}, atoms); }),
             ContainsSubstring("group 'head' has no centre"));
  groups.compute_centres({}, atoms);
  CHECK(groups.host_centres({})[0].mass == 2.25);
  CHECK_THAT(error_of([&] { groups.host_gyrations({}); }),
             ContainsSubstring("compute_gyration first"));
  const auto cancelling = upload({}, "", Numbers{1, 1, 0.1, 0.2, -0.3, 1});
  groups.compute_gyration({}, {atoms.positions, cancelling, atoms.images, atoms.cell});
  CHECK_THAT(error_of([&] { groups.wait({}); }), ContainsSubstring("group 'tail' has no centre"));
  system.wrapped[9] = NAN;
  groups.compute_centres({}, system.atoms());
  CHECK_THAT(error_of([&] { groups.host_centres({}); }),
             ContainsSubstring("group 'tail' has no centre"));
}

}  // namespace psammos::test
