#pragma once

#include <psammos/grid/recording.hpp>

namespace psammos::drivers {

/// Puts seeded random numbers in place of a missing density or potential. Returns whether the
/// recording had both.
bool complete_inputs(grid::Recording& recording);

}  // namespace psammos::drivers
