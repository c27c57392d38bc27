#include <functional>
#include <future>
#include <map>

#include "grid/overlap.hpp"
#include "grid/water_box.hpp"
#include "support/checks.hpp"

namespace psammos::test {
namespace {

using namespace grid;

/// One block for every pair of atoms, those of `blocks` where they are.
std::vector<Block> with_missing_pairs(const System& system, std::vector<Block> blocks) {
  std::map<std::pair<int, int>, int> seen;
  for (const Block& block : blocks) REQUIRE(seen[{block.atom_a, block.atom_b}]++ == 0);
  const auto functions = [&](int atom) {
    return system.basis_sets[system.kinds[atom]].function_count;
  };
  for (int a = 0; a < int(system.positions.size()); ++a) {
    for (int b = a; b < int(system.positions.size()); ++b) {
      if (!seen.contains({a, b}))
        blocks.push_back({matrix_size(blocks), a, b, functions(a), functions(b)});
    }
  }
  return blocks;
}

/// The largest error of the V = 1 matrix, the blocks that the builder left out included.
double overlap_error(const System& system, const BuildOptions& options) {
  Recording input{build_task_list(system, options), {}, {}};
  for (const Level& level : input.list.levels) {
    input.potential.emplace_back(level.local_size(), Lattice(level.step).volume());
  }
  drivers::complete_inputs(input);
  const Numbers expected =
      drivers::analytic_overlap(system, with_missing_pairs(system, checked_blocks(input.list)));
  Numbers matrix = run_calls(input).matrix;
  matrix.resize(expected.size());
  return largest_difference(matrix, expected, 1);
}

}  // namespace

TEST_CASE("a built list gives the analytic overlaps", "[grid][builder]") {
  System system = drivers::water_box(2);
  SECTION("in a cubic cell, as accurately as asked") {
    const double loose = overlap_error(system, {.accuracy = 1e-6});
    CHECK((1e-7 < loose && loose < 1e-3));
    CHECK(overlap_error(system, {.accuracy = 1e-13}) < 1e-10);
  }
  SECTION("in a long cell, where far atoms have no block") {
    system.cell[2][2] = 70;
    for (std::size_t atom = 12; atom < 24; ++atom) system.positions[atom][2] += 27;
    CHECK(build_task_list(system).block_offsets.size() < 24 * 25 / 2);
    CHECK(overlap_error(system, {}) < 1e-7);
  }
  SECTION("in a small skewed cell, with atoms far outside it") {
    system.cell = {{{0, 3.5, 3.5}, {3.6, 0, 3.4}, {3.5, 3.3, 0}}};
    system.positions = {{40.1, -7, 3}, {-22, 9, 101.5}};
    system.kinds = {0, 1};
    CHECK(overlap_error(system, {.accuracy = 1e-12}) < 1e-8);
  }
}

TEST_CASE("a realistic list gives the same results time after time", "[grid][builder]") {
  const ExecutionSpace space;
  Recording input{build_task_list(drivers::water_box(2), {.cutoff = 60, .accuracy = 1e-6}), {}, {}};
  drivers::complete_inputs(input);
  const Results expected = run_calls(input);
  Plan plan(space, input.list);
  const Values density = upload(space, "density", input.density);
  const Grids potential = drivers::upload_grids(space, input.potential);
  const Grids grids = plan.make_grids(space);
  const Values matrix = plan.make_matrix(space);
  for (int round = 0; round < (on_gpu ? 100 : 5); ++round) {
    plan.collocate(space, density, grids);
    plan.integrate(space, potential, matrix);
    for (std::size_t l = 0; l < grids.size(); ++l)
      REQUIRE(relative_difference(download(space, grids[l]), expected.grids[l]) < 1e-13);
    REQUIRE(relative_difference(download(space, matrix), expected.matrix) < 1e-13);
  }
}

TEST_CASE("host threads may read basis sets and build lists at once", "[grid][threads]") {
  const auto radii = [] {
    Numbers found;
    for (const Task& task : build_task_list(drivers::water_box(2)).tasks)
      found.push_back(task.radius);
    return found;
  };
  std::vector<std::future<Numbers>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, radii);
  for (auto& thread : threads) CHECK(thread.get() == radii());
}

TEST_CASE("levels follow the cut-offs", "[grid][builder]") {
  const System system = drivers::water_box(1);
  const BuildOptions options{.cutoff = 150, .relative_cutoff = 20, .level_count = 3};
  const TaskList list = build_task_list(system, options);
  // The edge is 5.866 bohr, so the three cut-offs reach 16, 9 and 5 waves.
  REQUIRE(list.levels.size() == 3);
  CHECK(list.levels[0].points[0] == 36);
  CHECK(list.levels[1].points[1] == 20);
  CHECK(list.levels[2].points[2] == 12);
  for (const Task& task : list.tasks) {
    const double needed =
        20 *
        (list.basis_sets[list.kinds[task.atom_a]].sets[task.set_a].exponents[task.primitive_a] +
         list.basis_sets[list.kinds[task.atom_b]].sets[task.set_b].exponents[task.primitive_b]);
    REQUIRE(task.level == (needed > 50 ? 0 : needed > 50 / 3.0 ? 1 : 2));
  }
  CHECK(build_task_list(system, {.finest_points = {31, 40, 37}}).levels[0].local_size() ==
        31 * 40 * 37);
}

TEST_CASE("the builder names bad input", "[grid][builder][errors]") {
  const auto refuses = [](const char* name,
                          const std::function<void(System&, BuildOptions&)>& spoil) {
    System system = drivers::water_box(1);
    BuildOptions options;
    spoil(system, options);
    CHECK_THAT(error_of([&] { build_task_list(system, options); }), ContainsSubstring(name));
  };
  refuses("cell is singular", [](System& s, auto&) { s.cell[1] = s.cell[0]; });
  refuses("positions[2]", [](System& s, auto&) { s.positions[2][0] = NAN; });
  refuses("kinds[0]", [](System& s, auto&) { s.kinds[0] = 5; });
  refuses("positive exponents", [](System& s, auto&) { s.basis_sets[0].sets[0].exponents[0] = 0; });
  refuses("tasks; the limit",
          [](System& s, auto&) { s.cell = {{{0.02, 0, 0}, {0, 0.02, 0}, {0, 0, 0.02}}}; });
  refuses("cutoff must", [](System&, BuildOptions& o) { o.cutoff = NAN; });
  refuses("points along one axis", [](System&, BuildOptions& o) { o.cutoff = 1e30; });
  refuses("relative_cutoff", [](System&, BuildOptions& o) { o.relative_cutoff = 0; });
  refuses("accuracy", [](System&, BuildOptions& o) { o.accuracy = 0; });
  refuses("level_count", [](System&, BuildOptions& o) { o.level_count = 0; });
  refuses("progression", [](System&, BuildOptions& o) { o.progression = 0.5; });
  refuses("finest_points", [](System&, BuildOptions& o) { o.finest_points = {4, 0, 4}; });
}

}  // namespace psammos::test
