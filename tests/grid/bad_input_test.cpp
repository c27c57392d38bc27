#include <functional>

#include "support/checks.hpp"
#include "support/random_list.hpp"

namespace psammos::test {

using namespace grid;

TEST_CASE("a bad task list is refused by the name of its member", "[grid][errors]") {
  const TaskList good = random_input({}).list;
  const auto refuses = [&](const char* name, const std::function<void(TaskList&)>& spoil) {
    TaskList list = good;
    spoil(list);
    CHECK_THAT(error_of([&] { Plan(ExecutionSpace(), list).matrix_size(); }),
               ContainsSubstring(name));
  };
  refuses("positions[1]", [](TaskList& l) { l.positions[1][2] = NAN; });
  refuses("positions[0]", [](TaskList& l) { l.positions[0][0] = 1e30; });
  refuses("kinds[2]", [](TaskList& l) { l.kinds[2] = 2; });
  refuses("kinds has 2", [](TaskList& l) { l.kinds.pop_back(); });
  refuses("levels[1].step is singular",
          [](TaskList& l) { l.levels[1].step[0] = l.levels[1].step[2]; });
  refuses("levels[0].step is not finite", [](TaskList& l) { l.levels[0].step[0][1] = HUGE_VAL; });
  refuses("levels[0].points", [](TaskList& l) { l.levels[0].points[1] = 0; });
  refuses("levels[0].local_points", [](TaskList& l) { l.levels[0].local_points[1] = -1; });
  refuses("levels[0].border", [](TaskList& l) { l.levels[0].border[1] = -1; });
  refuses("sets[1]: l_min", [](TaskList& l) { l.basis_sets[0].sets[1].l_max = 8; });
  refuses("basis_sets[1].sets[0].exponents",
          [](TaskList& l) { l.basis_sets[1].sets[0].exponents[0] = -1; });
  refuses("sets[0].contraction has",
          [](TaskList& l) { l.basis_sets[0].sets[0].contraction.pop_back(); });
  refuses("contraction is not finite",
          [](TaskList& l) { l.basis_sets[0].sets[0].contraction[0] = NAN; });
  refuses("sets[2]: first_function", [](TaskList& l) { ++l.basis_sets[0].sets[2].first_function; });
  refuses("shares function 0", [](TaskList& l) { l.basis_sets[0].sets[1].first_function = 0; });
  refuses("block_offsets[0]", [](TaskList& l) { l.block_offsets[0] = -1; });
  refuses("overlap", [](TaskList& l) { l.block_offsets[1] = l.block_offsets[0] + 1; });
  refuses("tasks[3].level", [](TaskList& l) { l.tasks[3].level = 2; });
  refuses("tasks[3].block", [](TaskList& l) { l.tasks[3].block = -1; });
  refuses("tasks[3].atom_a", [](TaskList& l) { l.tasks[3].atom_a = 3; });
  refuses("tasks[3].atom_b", [](TaskList& l) { l.tasks[3].atom_b = -1; });
  refuses("tasks[3].set_a", [](TaskList& l) { l.tasks[3].set_a = 3; });
  refuses("tasks[3].set_b", [](TaskList& l) { l.tasks[3].set_b = 3; });
  refuses("tasks[3].primitive_a", [](TaskList& l) { l.tasks[3].primitive_a = 2; });
  refuses("tasks[3].primitive_b", [](TaskList& l) { l.tasks[3].primitive_b = 2; });
  refuses("tasks[3].border_mask", [](TaskList& l) { l.tasks[3].border_mask = 64; });
  refuses("tasks[3].radius", [](TaskList& l) { l.tasks[3].radius = NAN; });
  refuses("tasks[3].separation", [](TaskList& l) { l.tasks[3].separation[0] = -HUGE_VAL; });
  refuses("tasks[10].block already", [](TaskList& l) { l.tasks[10].atom_a = 2; });
  const auto with_exponents = [](double exponent) {
    return [exponent](TaskList& l) {
      l.basis_sets[0].sets[1].exponents = l.basis_sets[1].sets[2].exponents = {exponent, exponent};
      l.tasks[0].radius = 1e6;
    };
  };
  refuses("both have the exponent zero", with_exponents(0));
  refuses("tasks[0].radius spans", with_exponents(1e-12));
}

TEST_CASE("bad options are refused", "[grid][errors]") {
  const TaskList list = random_input({}).list;
  const auto error_with = [&](const Options& options) {
    return error_of([&] { Plan(ExecutionSpace(), list, options).matrix_size(); });
  };
  CHECK_THAT(error_with({.footprint = Footprint::sphere}), ContainsSubstring("options.footprint"));
  CHECK_THAT(error_with({.kernels = Kernels::tuned, .scratch_bytes = 100}),
             ContainsSubstring(PSAMMOS_ENABLE_TUNED_KERNELS != 0 ? "options.scratch_bytes"
                                                                 : "options.kernels"));
}

TEST_CASE("a bad call names its argument and leaves the outputs alone", "[grid][errors]") {
  const ExecutionSpace space;
  const Recording input = random_input({});
  Plan plan(space, input.list);
  const Numbers nine = random_numbers(9, 1);
  const Grids grids = drivers::upload_grids(space, input.potential);
  const Values density = upload(space, "density", input.density);
  const Values matrix = upload(space, "matrix", input.density);
  const Values forces = upload(space, "forces", nine);
  const Values virial = upload(space, "virial", nine);
  const auto shorter = [](const Values& values) { return head(values, values.size() - 1); };
  const auto with_last = [&](Numbers numbers, double last) {
    numbers.back() = last;
    return upload(space, "spoiled", numbers);
  };
  const auto check_refusal = [&](const std::string& message, const std::string& name) {
    CHECK_THAT(message, ContainsSubstring(name));
    CHECK(drivers::download_grids(space, grids) == input.potential);
    CHECK(download(space, matrix) == input.density);
    CHECK(download(space, forces) == nine);
    CHECK(download(space, virial) == nine);
  };
  const auto collocate = [&](const Values& from, const Grids& to, Operator op = Operator::ab) {
    return error_of([&] { plan.collocate(space, from, to, op); });
  };
  const auto integrate = [&](const Grids& from, const Values& to, const Derivatives& derivatives) {
    return error_of([&] { plan.integrate(space, from, to, derivatives); });
  };

  check_refusal(collocate(shorter(density), grids), "density has");
  check_refusal(collocate(density, {grids[0]}), "grids has 1");
  check_refusal(collocate(density, {grids[0], shorter(grids[1])}), "grids[1] has");
  check_refusal(collocate(density, grids, Operator(101)), "op is 101");
  check_refusal(collocate(with_last(input.density, NAN), grids),
                concat("density[", input.density.size() - 1, "] is not finite"));
  const Derivatives all{density, forces, virial};
  check_refusal(integrate({shorter(grids[0]), grids[1]}, matrix, all), "potential[0] has");
  check_refusal(integrate({grids[0], with_last(input.potential[1], HUGE_VAL)}, matrix, all),
                "potential[1][");
  check_refusal(integrate(grids, shorter(matrix), all), "matrix has");
  check_refusal(integrate(grids, matrix, {{}, forces, {}}), "derivatives.density has");
  check_refusal(integrate(grids, matrix, {with_last(input.density, NAN), {}, virial}),
                "derivatives.density[");
  check_refusal(integrate(grids, matrix, {density, shorter(forces), virial}), "derivatives.forces");
  check_refusal(integrate(grids, matrix, {density, forces, shorter(virial)}), "derivatives.virial");

  plan.integrate(space, grids, matrix, all);
  CHECK(relative_difference(download(space, matrix), run_calls(input).matrix) < 1e-13);
}

}  // namespace psammos::test
