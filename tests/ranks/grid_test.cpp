#include <psammos/grid/distributed_plan.hpp>

#include "grid/cube_file.hpp"
#include "ranks/world.hpp"
#include "support/files.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using namespace grid;

std::vector<Numbers> own_planes(const std::vector<Numbers>& whole, const DistributedPlan& plan) {
  std::vector<Numbers> parts;
  for (std::size_t l = 0; l < whole.size(); ++l) {
    const Level& level = plan.levels()[l];
    const std::int64_t first = std::int64_t{level.shift[2]} * level.points[0] * level.points[1];
    parts.push_back(part_of(whole[l], {first, level.local_size()}));
  }
  return parts;
}

}  // namespace

TEST_CASE("distributed tasks give the oracle's results", "[.ranks]") {
  const auto distribution = GENERATE(Distribution::replicated, Distribution::slabs);
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  // Halos thinner than a slab, fewer planes than ranks, and fewer tasks than ranks.
  const int shape = GENERATE(0, 1, 2);
  CAPTURE(distribution, cell, shape);
  const Recording input = random_input({.cell = cell,
                                        .atoms = 12,
                                        .tasks = shape == 2 ? 2 : 120,
                                        .points = {10, 9, shape == 1 ? 3 : 90}});
  const Results expected = run_calls(input, {.kernels = Kernels::oracle});
  const ExecutionSpace space;
  DistributedPlan plan(space, world(), input.list, distribution);
  const Values density = upload(space, "density", input.density);
  const auto potential = own_planes(input.potential, plan);
  const Grids grids = drivers::upload_grids(space, potential);
  const Values matrix = upload(space, "matrix", Numbers(plan.matrix_size() + 5, NAN));
  const Derivatives derivatives{density, Values("forces", 36), Values("virial", 9)};

  plan.integrate(space, grids, matrix, derivatives);
  Numbers padded = expected.matrix;
  padded.resize(matrix.size());
  CHECK(relative_difference(download(space, matrix), padded) < 1e-12);
  CHECK(relative_difference(download(space, derivatives.forces), expected.forces) < 1e-11);
  CHECK(relative_difference(download(space, derivatives.virial), expected.virial) < 1e-11);

  plan.collocate(space, density, grids);
  const auto own = own_planes(expected.grids, plan);
  for (std::size_t l = 0; l < own.size(); ++l)
    CHECK(largest_difference(download(space, grids[l]), own[l], 1) < 1e-12);
}

TEST_CASE("bad input to a distributed plan on one rank throws on all", "[.ranks]") {
  const ExecutionSpace space;
  const Communicator ranks = world();
  const auto distribution = GENERATE(Distribution::replicated, Distribution::slabs);
  const bool is_last = ranks.rank() + 1 == ranks.size();
  Recording input = random_input({});
  DistributedPlan plan(space, ranks, input.list, distribution);
  Grids grids = plan.make_grids(space);
  const Values matrix = plan.make_matrix(space);
  if (is_last) Kokkos::deep_copy(space, grids[0], NAN);
  CHECK_THAT(error_of([&] { plan.integrate(space, grids, matrix); }),
             ContainsSubstring("potential[0]"));
  if (is_last) grids.pop_back();
  CHECK_THAT(error_of([&] { plan.collocate(space, matrix, grids); }),
             ContainsSubstring("grids has 1 Views"));

  const auto refusal = [&] {
    return error_of([&] { DistributedPlan(space, ranks, input.list, distribution); });
  };
  if (is_last) input.list.positions[0][1] += 1e-6;
  if (ranks.size() > 1) CHECK_THAT(refusal(), ContainsSubstring("differs from that of rank 0"));
  input = random_input({.domain = Domain::slab});
  CHECK_THAT(refusal(), ContainsSubstring("must be whole"));
}

TEST_CASE("psammos-grid gives the same files on 1, 2, 3 and 4 ranks", "[mpi]") {
  const TemporaryFolder folder;
  folder.write("a.xyz", "3\nLattice=\"4 0 0 1 4 0 0 1 9\"\nH 0 0 0\nH 1 1 1\nH 2 0.5 6\n");
  folder.write("basis", "H two\n1\n1 0 1 2 1 1\n4.0 1 0.3\n0.6 0.2 1\n");
  const auto density = [&](const std::string& launcher, const char* more) {
    const std::string system = concat(" a.xyz --basis-file basis --basis two --cutoff 60", more);
    const Outcome outcome =
        folder.run(concat(launcher, "psammos-grid integrate -o s.mtx", system, " && ", launcher,
                          "psammos-grid density --matrix s.mtx -o n.cube", system));
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    CHECK(outcome.output.find("integral over") == outcome.output.rfind("integral over"));
    TextReader text(folder / "n.cube");
    return drivers::read_cube(text).values;
  };
  const Numbers expected = density(on_ranks(1), "");
  for (const int ranks : {2, 3, 4}) {
    for (const char* more : {"", " --slabs"})
      CHECK(relative_difference(density(on_ranks(ranks), more), expected) < 1e-11);
  }

  for (const char* files : {"missing.xyz -o s.mtx", "a.xyz -o missing/s.mtx"}) {
    const Outcome failed = folder.run(
        concat(on_ranks(3), "psammos-grid integrate --basis-file basis --basis two ", files));
    CHECK(failed.status == 1);
    CHECK_THAT(failed.output, ContainsSubstring("missing"));
    CHECK(failed.output.find("psammos-grid: ") == failed.output.rfind("psammos-grid: "));
  }
}

}  // namespace psammos::test
