// The public calls against the formulas, and the conventions that they share with CP2K.
#include <algorithm>
#include <numeric>

#include "support/checks.hpp"
#include "support/direct_evaluation.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using namespace grid;

/// Radii beyond which nothing is left to cut off, on a grid coarse enough for direct evaluation.
Recipe converged(Cell cell, Domain domain, int l_a, int l_b, int tasks) {
  return {.cell = cell,
          .domain = domain,
          .l_a = l_a,
          .l_b = l_b,
          .tasks = tasks,
          .points = {7, 9, 8},
          .step = 0.6,
          .least_exponent = 1.2,
          .decay = 90.0 + 4 * (l_a + l_b)};
}

void check_against_formulas(const Recording& input, Operator op) {
  const Results ours = run_calls(input, {}, op);
  const DirectResults direct = evaluate_directly(input, op);
  CAPTURE(int(op));
  for (std::size_t l = 0; l < ours.grids.size(); ++l) {
    CHECK(relative_difference(ours.grids[l], direct.grids[l]) < 1e-12);
  }
  if (op == Operator::ab || op == Operator::dadb) {
    CHECK(relative_difference(ours.matrix, direct.matrix) < 1e-12);
  }
}

bool is_zero(const Numbers& numbers) {
  return std::ranges::all_of(numbers, [](double value) { return value == 0; });
}

}  // namespace

TEST_CASE("all 35 operators follow their formulas", "[grid]") {
  const Recording input =
      GENERATE(random_input(converged(Cell::orthorhombic, Domain::slab, 1, 2, 12)),
               random_input(converged(Cell::triclinic, Domain::masked, 2, 1, 12)));
  for (const Operator op : all_operators()) check_against_formulas(input, op);
}

TEST_CASE("cell vectors may point along -x, -y and -z", "[grid]") {
  const Recording input = random_input(converged(Cell::reversed, Domain::whole, 1, 2, 12));
  for (const Operator op : {Operator::ab, Operator::dadb}) check_against_formulas(input, op);
}

TEST_CASE("the oracle's spheres hold the points that CP2K's rules give", "[grid]") {
  TaskList list = random_input({.l_a = 0, .l_b = 0, .tasks = 1}).list;
  list.levels.assign(2, {{12, 12, 12}, {12, 12, 12}, {}, {}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}});
  list.positions.assign(list.positions.size(), {5.5, 5.5, 5.5});
  list.tasks[0].separation = {};
  list.tasks[0].radius = 1.05;
  const auto grid_with = [&](Footprint footprint) {
    Recording input{list, {}, {}};
    drivers::complete_inputs(input);
    const Results results = run_calls(input, {.kernels = Kernels::oracle, .footprint = footprint});
    return results.grids[list.tasks[0].level];
  };
  const auto points_in = [&](Footprint footprint) {
    return std::ranges::count_if(grid_with(footprint), [](double value) { return value != 0; });
  };
  // Each octant has the lattice points within 0, 1.625 and 2 steps of the cell's corner.
  CHECK(points_in(Footprint::sphere) == 8);
  CHECK(points_in(Footprint::widened_sphere) == 8 * 7);
  CHECK(points_in(Footprint::rounded_sphere) == 8 * 11);

  // From a centre on the origin, the sphere reaches x = 2 but not -2, also if x runs backwards.
  list.positions.assign(list.positions.size(), {0, 0, 0});
  for (Level& level : list.levels) level.step[0][0] = -1;
  const Numbers reversed = grid_with(Footprint::widened_sphere);
  CHECK(reversed[12 - 2] != 0);
  CHECK(reversed[2] == 0);
}

TEST_CASE("shells up to l = 7 follow the formulas", "[grid]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  const int l = GENERATE(range(0, max_angular_momentum + 1));
  CAPTURE(l);
  check_against_formulas(
      random_input(converged(cell, Domain::whole, l, std::max(l, 2), l < 3 ? 40 : 5)),
      Operator::ab);
  check_against_formulas(random_input(converged(cell, Domain::whole, l, l, 2)), Operator::dadb);
  check_against_formulas(random_input(converged(cell, Domain::whole, l, l, 2)), Operator::dydy);
}

TEST_CASE("more levels than one launch takes follow the formulas, and are checked", "[grid]") {
  Recording input = random_input(converged(Cell::orthorhombic, Domain::whole, 1, 1, 40));
  for (std::size_t l = 2; l < 10; ++l) {
    input.list.levels.push_back(input.list.levels[l % 2]);
    input.potential.push_back(random_numbers(input.potential[l % 2].size(), l));
  }
  for (std::size_t t = 0; t < input.list.tasks.size(); ++t) input.list.tasks[t].level = int(t % 10);
  check_against_formulas(input, Operator::ab);
  input.potential[9][3] = INFINITY;
  CHECK_THAT(error_of([&] { run_calls(input); }), ContainsSubstring("potential[9][3]"));
}

TEST_CASE("many images of one pair follow the formulas", "[grid]") {
  const int l = GENERATE(1, 4);
  Recording input = random_input(converged(Cell::orthorhombic, Domain::whole, l, l, 1));
  const Task first = input.list.tasks[0];
  for (const double shift : random_numbers(l == 1 ? 300 : 20, 2)) {
    Task& image = input.list.tasks.emplace_back(first);
    image.separation[1] += shift;
    image.level = shift > 0 ? 1 : 0;
  }
  check_against_formulas(input, Operator::ab);
}

TEST_CASE("one exponent may be zero", "[grid]") {
  Recording input = random_input(converged(Cell::triclinic, Domain::whole, 2, 1, 1));
  input.list.basis_sets[1].sets[2].exponents = {0, 0};
  input.list.tasks[0].radius = 7;
  check_against_formulas(input, Operator::ab);
}

TEST_CASE("collocate and integrate are transposes", "[grid]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::sixty_degrees);
  const Domain domain = GENERATE(Domain::whole, Domain::slab);
  const Operator op = GENERATE(Operator::ab, Operator::dadb);
  const Kernels kernels = GENERATE(Kernels::oracle, Kernels::portable, fastest_kernels);
  const Recording input = random_input({.cell = cell, .domain = domain, .l_b = 3, .tasks = 150});
  const Results results = run_calls(input, {.kernels = kernels}, op);
  double on_grids = 0;
  for (std::size_t l = 0; l < results.grids.size(); ++l) {
    on_grids += std::inner_product(results.grids[l].begin(), results.grids[l].end(),
                                   input.potential[l].begin(), 0.0);
  }
  CHECK_THAT(drivers::trace_of_product(checked_blocks(input.list), input.density, results.matrix),
             WithinRel(on_grids, 1e-11));
}

TEST_CASE("slabs with masked borders add up to the whole grid", "[grid]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic);
  const Recording whole = random_input({.cell = cell, .points = {14, 17, 12}});
  const Results expected = run_calls(whole);
  Numbers matrix(expected.matrix.size());
  for (int half = 0; half < 2; ++half) {
    Recording slab = whole;
    for (Task& task : slab.list.tasks) task.border_mask = 0b110000;
    for (std::size_t l = 0; l < slab.list.levels.size(); ++l) {
      Level& level = slab.list.levels[l];
      level.border[2] = 1;
      level.local_points[2] = level.points[2] / 2 + 2;
      level.shift[2] = half * level.points[2] / 2 - 1;
      const int plane = level.points[0] * level.points[1];
      const int first = (level.shift[2] + level.points[2]) % level.points[2] * plane;
      std::rotate(slab.potential[l].begin(), slab.potential[l].begin() + first,
                  slab.potential[l].end());
    }
    const Numbers part = run_calls(slab).matrix;
    std::transform(part.begin(), part.end(), matrix.begin(), matrix.begin(), std::plus<>());
  }
  CHECK(relative_difference(matrix, expected.matrix) < 1e-13);
}

TEST_CASE("a rotated cell gives what the aligned one does", "[grid]") {
  Recording input = random_input(converged(Cell::orthorhombic, Domain::whole, 0, 0, 30));
  const Results aligned = run_calls(input);
  const Lattice rotation({{{0.6, 0.8, 0}, {-0.48, 0.36, 0.8}, {0.64, -0.48, 0.6}}});
  for (Vector3& position : input.list.positions) position = rotation.cartesian(position);
  for (Task& task : input.list.tasks) task.separation = rotation.cartesian(task.separation);
  for (Level& level : input.list.levels) {
    for (int axis = 0; axis < 3; ++axis) level.step[axis] = rotation.cartesian(level.step[axis]);
  }
  const Results rotated = run_calls(input);
  CHECK(relative_difference(rotated.matrix, aligned.matrix) < 1e-12);
  CHECK(relative_difference(rotated.grids[0], aligned.grids[0]) < 1e-12);
}

TEST_CASE("blocks may lie beyond 2^31 elements", "[grid][large]") {
  const ExecutionSpace space;
  Recording input = random_input({});
  const Results expected = run_calls(input);
  const std::int64_t far = (std::int64_t{1} << 31) + 5;
  for (std::int64_t& offset : input.list.block_offsets) offset += far;
  Plan plan(space, input.list);
  // Only the blocks are ever touched.
  const Values density = allocate<double>(space, "far", plan.matrix_size());
  Values blocks(density.data() + far, plan.matrix_size() - far);
  input.density.resize(blocks.size());
  upload(space, "blocks", input.density, blocks);
  const Grids grids = plan.make_grids(space);
  plan.collocate(space, density, grids);
  CHECK(relative_difference(download(space, grids[0]), expected.grids[0]) < 1e-13);
}

TEST_CASE("a task is skipped when twice its radius is below the largest step", "[grid]") {
  Recording input = random_input({.tasks = 1});
  Task& task = input.list.tasks[0];
  const double largest_step = input.list.levels[task.level].step[2][2];
  task.radius = largest_step / 2;
  CHECK_FALSE(is_zero(run_calls(input).matrix));
  task.radius *= 0.999;
  CHECK(is_zero(run_calls(input).matrix));
}

TEST_CASE("outputs are overwritten and Views may be longer than needed", "[grid]") {
  const ExecutionSpace space;
  Recording input = random_input({});
  const bool empty = GENERATE(false, true);
  if (empty) input.list.tasks.clear();
  Plan plan(space, input.list);
  const auto longer = [&](Numbers numbers) {
    numbers.resize(numbers.size() + 5, NAN);
    return upload(space, "longer", numbers);
  };
  const Grids potential{longer(input.potential[0]), longer(input.potential[1])};
  const Values matrix = longer(input.density);
  const Derivatives derivatives{longer(input.density), longer(Numbers(9, 1)),
                                longer(Numbers(9, 1))};
  Results expected = run_calls(input);
  expected.matrix.resize(matrix.size());
  CHECK(is_zero(expected.matrix) == empty);

  // Twice, because a plan reuses its workspace.
  for (int call = 0; call < 2; ++call) {
    plan.integrate(space, potential, matrix, derivatives);
    CHECK(relative_difference(download(space, matrix), expected.matrix) < 1e-13);
    CHECK(relative_difference(download(space, head(derivatives.forces, 9)), expected.forces) <
          1e-12);
    CHECK(relative_difference(download(space, head(derivatives.virial, 9)), expected.virial) <
          1e-12);
    const Grids grids{longer(input.potential[0]), longer(input.potential[1])};
    plan.collocate(space, derivatives.density, grids);
    CHECK(relative_difference(download(space, head(grids[1], input.potential[1].size())),
                              expected.grids[1]) < 1e-13);
    CHECK(std::isnan(download(space, grids[1]).back()));
  }
}

}  // namespace psammos::test
