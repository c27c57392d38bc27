#pragma once

#include <psammos/grid/builder.hpp>

namespace psammos::drivers {

/// per_edge^3 molecules at the density of water, on a cubic lattice in random orientations, with a
/// made-up basis of the size and range of a polarised double-zeta one.
grid::System water_box(int per_edge);

/// That basis in CP2K's format, by the name "demo".
extern const char* const water_basis;

}  // namespace psammos::drivers
