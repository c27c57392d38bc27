// The contract from its formulas: basis functions and their derivatives, evaluated at every point
// near each task. It shares no code with the library. Radii must be large enough not to matter.
#pragma once

#include <psammos/grid/operators.hpp>
#include <psammos/grid/recording.hpp>

#include "support/numbers.hpp"

namespace psammos::test {

struct DirectResults {
  std::vector<drivers::Numbers> grids;
  /// The potential times op(a, b), summed over the points.
  drivers::Numbers matrix;
};

DirectResults evaluate_directly(const grid::Recording& input, grid::Operator op);

}  // namespace psammos::test
