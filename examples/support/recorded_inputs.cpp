#include "support/recorded_inputs.hpp"

#include "support/numbers.hpp"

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

}  // namespace psammos::drivers
