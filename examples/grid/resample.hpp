// Between the finest grid and the whole multigrid, by Fourier interpolation. The two functions
// are transposes of each other.
#pragma once

#include <psammos/grid/task_list.hpp>

#include "support/numbers.hpp"

namespace psammos::drivers {

/// The potential on every level, times the volume element, as integrate needs it.
std::vector<Numbers> spread_potential(const std::vector<grid::Level>& levels,
                                      const Numbers& finest);

/// The sum of all levels' densities on the finest grid.
Numbers gather_density(const std::vector<grid::Level>& levels, const std::vector<Numbers>& grids);

}  // namespace psammos::drivers
