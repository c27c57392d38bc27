#pragma once

#include <psammos/grid/recording.hpp>

#include "support/numbers.hpp"

namespace psammos::drivers {

/// Puts seeded random numbers in place of a missing density or potential. Returns whether the
/// recording had both.
bool complete_inputs(grid::Recording& recording);

struct Results {
  std::vector<Numbers> grids;
  Numbers matrix;
  Numbers forces;
  Numbers virial;
};

/// Collocates `op`, and integrates with forces and virial: the kinetic-energy density if `op` is
/// that, and otherwise the potential.
Results run_calls(const grid::Recording& input, const grid::Options& options = {},
                  grid::Operator op = grid::Operator::ab);

}  // namespace psammos::drivers
