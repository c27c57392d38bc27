#pragma once

#include <psammos/core/lattice.hpp>

#include "scf/namelists.hpp"

namespace psammos::scf {

/// What &system says about the cell.
struct Bravais {
  /// pw.x's alat, or 0 if it is not given.
  double parameter = 0;
  /// Empty for ibrav = 0.
  std::optional<Matrix3> vectors;
};

Bravais read_bravais(Namelists& lists);

}  // namespace psammos::scf
