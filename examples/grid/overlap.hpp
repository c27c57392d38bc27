#pragma once

#include <psammos/grid/builder.hpp>

#include "support/numbers.hpp"

namespace psammos::drivers {

/// The overlap matrix in these blocks, from the closed form for Gaussians, summed over all periodic
/// images. It shares neither tasks nor screening with the grids, which it is there to check.
Numbers analytic_overlap(const grid::System& system, const std::vector<grid::Block>& blocks);

}  // namespace psammos::drivers
