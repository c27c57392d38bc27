// Forces and virial against finite differences.
#include <array>
#include <functional>

#include "support/checks.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

using namespace grid;

Recording smooth_input(Cell cell, int l_a, int l_b) {
  return random_input({.cell = cell,
                       .l_a = l_a,
                       .l_b = l_b,
                       .tasks = 12,
                       .points = {9, 8, 10},
                       .step = 0.5,
                       .least_exponent = 1,
                       .decay = 110});
}

double energy_of(const Recording& input, Operator op) {
  return drivers::trace_of_product(checked_blocks(input.list), input.density,
                                   run_calls(input, {}, op).matrix);
}

double derivative(const std::function<double(double)>& f) {
  constexpr double h = 5e-4;
  return (8 * (f(h) - f(-h)) - (f(2 * h) - f(-2 * h))) / (12 * h);
}

/// The images of an atom move with it.
Recording with_atom_moved(Recording input, int atom, int axis, double by) {
  input.list.positions[atom][axis] += by;
  for (Task& task : input.list.tasks) {
    task.separation[axis] += by * (int{task.atom_b == atom} - int{task.atom_a == atom});
  }
  return input;
}

/// Adds `by` times component i to component j of all lengths. The grid keeps its values.
Recording strained(Recording input, int i, int j, double by) {
  const auto strain = [&](Vector3& vector) { vector[j] += by * vector[i]; };
  for (Vector3& position : input.list.positions) strain(position);
  for (Task& task : input.list.tasks) strain(task.separation);
  for (Level& level : input.list.levels) {
    for (int axis = 0; axis < 3; ++axis) strain(level.step[axis]);
  }
  return input;
}

}  // namespace

TEST_CASE("forces and virial match finite differences", "[grid]") {
  const Cell cell = GENERATE(Cell::orthorhombic, Cell::triclinic, Cell::reversed);
  const Operator op = GENERATE(Operator::ab, Operator::dadb);
  const auto l = GENERATE(std::array{1, 2}, std::array{4, 3});
  CAPTURE(int(cell), int(op), l[0]);
  const Recording input = smooth_input(cell, l[0], l[1]);
  Numbers forces;
  Numbers virial;
  for (int n = 0; n < 9; ++n) {
    forces.push_back(derivative(
        [&](double h) { return energy_of(with_atom_moved(input, n / 3, n % 3, h), op); }));
    // A strain moves the points against the centres, which is moving the centres the other way.
    virial.push_back(
        -derivative([&](double h) { return energy_of(strained(input, n / 3, n % 3, h), op); }));
  }
  const Results results = run_calls(input, {}, op);
  CHECK(relative_difference(results.forces, forces) < 1e-8);
  CHECK(relative_difference(results.virial, virial) < 1e-8);
}

TEST_CASE("forces and virial match finite differences at the highest l", "[grid]") {
  const Recording input = smooth_input(Cell::triclinic, 7, 7);
  const Results results = run_calls(input, {}, Operator::dadb);
  const auto slope = [&](const auto& change, int i, int j) {
    return derivative([&](double h) { return energy_of(change(input, i, j, h), Operator::dadb); });
  };
  CHECK_THAT(results.forces[1], WithinRel(slope(with_atom_moved, 0, 1), 1e-7));
  CHECK_THAT(results.virial[2], WithinRel(-slope(strained, 0, 2), 1e-7));
}

TEST_CASE("forces and virial can be had alone", "[grid][sanitizer]") {
  const ExecutionSpace space;
  const Recording input = smooth_input(Cell::triclinic, 2, 3);
  const Results both = run_calls(input);
  Plan plan(space, input.list);
  const Grids potential = drivers::upload_grids(space, input.potential);
  const Values density = upload(space, "density", input.density);
  const Values matrix = plan.make_matrix(space);
  const Values nine("nine", 9);
  plan.integrate(space, potential, matrix, {density, nine, {}});
  CHECK(relative_difference(download(space, nine), both.forces) < 1e-12);
  plan.integrate(space, potential, matrix, {density, {}, nine});
  CHECK(relative_difference(download(space, nine), both.virial) < 1e-12);
  plan.integrate(space, potential, matrix);
  CHECK(relative_difference(download(space, matrix), both.matrix) < 1e-12);
}

}  // namespace psammos::test
