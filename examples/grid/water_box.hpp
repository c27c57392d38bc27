#pragma once

#include <psammos/grid/builder.hpp>

namespace psammos::drivers {

/// per_edge^3 molecules at the density of water, on a cubic lattice in random orientations, with a
/// made-up basis of the size and range of a polarised double-zeta one.
grid::System water_box(int per_edge);

}  // namespace psammos::drivers
