// Plane waves exp(i (k + G) . r) / sqrt(volume), in bohr and hartree.
#pragma once

#include <psammos/core/lattice.hpp>
#include <vector>

namespace psammos::planewave {

/// Any set of G in any order, such as one rank's share of a sphere.
struct PlaneWaves {
  Lattice cell;
  /// Cartesian.
  Vector3 k{};
  /// G in units of the reciprocal lattice vectors.
  std::vector<Index3> miller;
  /// For real functions at k = 0: only one of G and -G is listed, and the other's coefficient is
  /// the conjugate.
  bool gamma_only = false;

  /// k + G
  Vector3 wave_vector(std::size_t index) const;
  /// |k + G|^2 / 2
  std::vector<double> kinetic_energies() const;
};

/// All G with |k + G|^2 / 2 <= cutoff, by rising length.
PlaneWaves make_sphere(const Lattice& cell, double cutoff, const Vector3& k = {});

/// Half of the sphere at k = 0, with G = 0 first.
PlaneWaves make_gamma_sphere(const Lattice& cell, double cutoff);

/// The smallest grid with factors 2, 3 and 5 that holds the sphere of this cut-off at k = 0. The
/// smooth grid has four times the wavefunctions' cut-off; the dense one has the density's.
Index3 fft_grid_for(const Lattice& cell, double cutoff);

/// Plane waves of the same length.
struct Shells {
  /// |k + G|, rising.
  std::vector<double> lengths;
  std::vector<int> shell_of;
};
Shells find_shells(const PlaneWaves& waves);

/// Where each G, or with `sign` = -1 each -G, lies in a grid that runs x fastest.
std::vector<int> index_map(const PlaneWaves& waves, const Index3& grid, int sign = 1);

}  // namespace psammos::planewave
