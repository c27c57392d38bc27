#pragma once

#include <psammos/core/lattice.hpp>
#include <vector>

namespace psammos::drivers {

/// CODATA 2018.
inline constexpr double bohr_per_angstrom = 1 / 0.529177210903;

/// In bohr.
struct Structure {
  Matrix3 cell{};
  std::vector<int> atomic_numbers;
  std::vector<Vector3> positions;
};

}  // namespace psammos::drivers
