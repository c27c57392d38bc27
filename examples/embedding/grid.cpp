// The overlap of two hydrogen atoms' functions, as the matrix of the potential V = 1.
#include <cstdio>
#include <print>
#include <psammos/grid/builder.hpp>
#include <psammos/grid/plan.hpp>

int main(int argc, char** argv) try {
  namespace grid = psammos::grid;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const psammos::ExecutionSpace space;

  psammos::TextReader basis_text("basis", "H one-s\n 1\n 1 0 0 1 1\n 0.5 1.0\n");
  const grid::System system{.cell = {{{14, 0, 0}, {0, 14, 0}, {0, 0, 14}}},
                            .positions = {{0, 0, 0}, {0, 0, 1.4}},
                            .kinds = {0, 0},
                            .basis_sets = {grid::read_basis_set(basis_text, "H", "one-s")}};
  grid::Plan plan(space, grid::build_task_list(system));

  // psammos applies no volume element, so it goes into the potential.
  const grid::Grids potential = plan.make_grids(space);
  for (std::size_t l = 0; l < potential.size(); ++l) {
    Kokkos::deep_copy(space, potential[l], psammos::Lattice(plan.levels()[l].step).volume());
  }
  const grid::Values matrix = plan.make_matrix(space);
  plan.integrate(space, potential, matrix);

  const std::vector<double> values = psammos::download(space, matrix);
  for (const grid::Block& block : plan.blocks()) {
    std::println("<{}|{}> = {:.8f}", block.atom_a, block.atom_b, values[block.element(0, 0)]);
  }
  const double overlap = values[plan.blocks()[1].element(0, 0)];
  return std::abs(overlap - std::exp(-0.25 * 1.4 * 1.4)) < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
