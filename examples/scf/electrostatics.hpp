#pragma once

#include "scf/atomic_sum.hpp"

namespace psammos::scf {

/// Zero at G = 0.
Field hartree_potential(const Sphere& sphere, const Field& density);
double hartree_energy(const Sphere& sphere, const Field& density);
Matrix3 hartree_stress(const Sphere& sphere, const Field& density);

/// Of point ions in a uniform background.
struct Ewald {
  /// `charges` are by species. Throws if two atoms coincide.
  Ewald(const Structure& structure, const std::vector<double>& charges, bool with_derivatives);

  double energy = 0;
  Forces forces;
  Matrix3 stress{};
};

}  // namespace psammos::scf
