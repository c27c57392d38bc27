// A plan that takes one list after another.
#include <psammos/core/workshop.hpp>

#include "support/checks.hpp"
#include "support/kokkos_events.hpp"
#include "support/random_list.hpp"

namespace psammos::test {
namespace {

void check_like_new(grid::Plan& plan, const grid::Recording& input) {
  const Results found = run_calls(plan, input);
  const Results expected = run_calls(input);
  for (std::size_t l = 0; l < expected.grids.size(); ++l)
    CHECK(relative_difference(found.grids[l], expected.grids[l]) < 1e-13);
  CHECK(relative_difference(found.matrix, expected.matrix) < 1e-13);
  CHECK(relative_difference(found.forces, expected.forces) < 1e-12);
  CHECK(relative_difference(found.virial, expected.virial) < 1e-12);
}

}  // namespace

TEST_CASE("a plan with another list gives what a new plan gives", "[grid][sanitizer]") {
  grid::Plan plan({}, random_input({}).list);
  for (const Recipe& recipe : {Recipe{.tasks = 300},
                               {.tasks = 310, .seed = 2},
                               {.cell = Cell::triclinic, .atoms = 5, .points = {9, 20, 11}},
                               {.domain = Domain::slab, .l_b = 3, .tasks = 7},
                               {.tasks = 300, .seed = 3}}) {
    INFO(name_of(recipe));
    const grid::Recording input = random_input(recipe);
    plan.assign({}, input.list);
    check_like_new(plan, input);
  }
}

TEST_CASE("lists of about one size soon take no new memory", "[grid]") {
  const ExecutionSpace space;
  grid::Recording input = random_input({.l_b = 3, .tasks = 400});
  grid::Plan plan(space, input.list);
  const grid::Values density = upload(space, "density", input.density);
  const grid::Values matrix = plan.make_matrix(space);
  const grid::Values forces("forces", 3 * input.list.positions.size());
  const grid::Grids grids = plan.make_grids(space);
  const auto step = [&] {
    input.list.positions[1][0] += 1e-3;
    plan.assign(space, input.list);
    plan.collocate(space, density, grids);
    plan.integrate(space, grids, matrix, {density, forces, {}});
  };
  CHECK_THAT(allocations_in(step), ContainsSubstring("pieces"));
  // Arrays of one name may yet trade places.
  step();
  CHECK_THAT(allocations_in(step), Catch::Matchers::Equals(""));
}

TEST_CASE("a plan survives a failed assign", "[grid][failure]") {
  const grid::Recording first = random_input({});
  grid::Recording second = random_input({.tasks = 90, .seed = 2});
  grid::Plan plan({}, first.list);
  const double radius = std::exchange(second.list.tasks[4].radius, -1);
  CHECK_THAT(error_of([&] { plan.assign({}, second.list); }), ContainsSubstring("tasks[4].radius"));
  check_like_new(plan, first);

  second.list.tasks[4].radius = radius;
  CHECK_THROWS_AS(events_in([&] { plan.assign({}, second.list); }, 20), std::bad_alloc);
  CHECK_THAT(error_of([&] { run_calls(plan, second); }), ContainsSubstring("no task list"));
  plan.assign({}, second.list);
  check_like_new(plan, second);
}

TEST_CASE("a recycler keeps only what is likely to be taken again", "[core]") {
  Recycler recycler;
  const auto set_up = [&](const std::vector<std::string>& names, std::size_t most_idle_bytes) {
    return allocations_in([&] {
      recycler.begin_set_up();
      for (const std::string& name : names) recycler.take<char>({}, "psammos::" + name, 1000);
      recycler.end_set_up({}, most_idle_bytes);
    });
  };
  CHECK(set_up({"a", "b", "a"}, 5000) == "psammos::a psammos::b ");
  CHECK(set_up({"a"}, 5000).empty());
  CHECK(set_up({"a", "b"}, 1500) == "psammos::b ");
  CHECK(set_up({"a", "b"}, 1500) == "psammos::b ");
}

}  // namespace psammos::test
