#include "support/recorded_inputs.hpp"

namespace psammos::drivers {

bool complete_inputs(grid::Recording& recording) {
  const bool complete = !recording.density.empty() && !recording.potential.empty();
  if (recording.density.empty()) {
    recording.density = random_numbers(grid::matrix_size(grid::checked_blocks(recording.list)), 0);
  }
  const auto& levels = recording.list.levels;
  for (std::size_t l = recording.potential.size(); l < levels.size(); ++l) {
    recording.potential.push_back(random_numbers(levels[l].local_size(), l + 1));
  }
  return complete;
}

Results run_calls(const grid::Recording& input, const grid::Options& options, grid::Operator op) {
  const ExecutionSpace space;
  grid::Plan plan(space, input.list, options);
  const grid::Values density = upload(space, "psammos::drivers::density", input.density);
  const grid::Grids grids = plan.make_grids(space);
  plan.collocate(space, density, grids, op);
  const grid::Values matrix = plan.make_matrix(space);
  const grid::Derivatives derivatives{
      density, grid::Values("psammos::drivers::forces", 3 * input.list.positions.size()),
      grid::Values("psammos::drivers::virial", 9)};
  plan.integrate(space, upload_grids(space, input.potential), matrix, derivatives,
                 op == grid::Operator::dadb ? grid::MatrixKind::kinetic_energy_density
                                            : grid::MatrixKind::potential);
  return {download_grids(space, grids), download(space, matrix),
          download(space, derivatives.forces), download(space, derivatives.virial)};
}

}  // namespace psammos::drivers
