#pragma once

#include <psammos/core/lattice.hpp>
#include <vector>

#include "support/units.hpp"

namespace psammos::drivers {

inline constexpr int most_atoms = 100'000'000;

/// In bohr.
struct Structure {
  Matrix3 cell{};
  std::vector<int> atomic_numbers;
  std::vector<Vector3> positions;
};

}  // namespace psammos::drivers
