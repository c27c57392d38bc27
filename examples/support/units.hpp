#pragma once

namespace psammos::drivers {

/// CODATA 2018.
inline constexpr double bohr_per_angstrom = 1 / 0.529177210903;

}  // namespace psammos::drivers
