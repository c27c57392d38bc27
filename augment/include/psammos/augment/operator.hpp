// Q_ij(G) = (4 pi / volume) sum_lm (-i)^l Gaunt(lm, lm_i, lm_j) Y_lm(G / |G|) q_l,ij(|G|)
#pragma once

#include <psammos/augment/pairs.hpp>
#include <psammos/planewave/basis.hpp>
#include <psammos/planewave/columns.hpp>

namespace psammos::augment {

using planewave::Columns;

/// (pair of radial projectors, l, shell of |G|), in any layout. Only the l that a pair couples to
/// are read.
using RadialIntegrals = Kokkos::View<const double***, Kokkos::LayoutStride, MemorySpace>;

enum class Sphere {
  full,
  /// Each G but 0 also stands for -G.
  half,
};

/// Any set of G, such as one rank's share, checked once.
class GVectors {
 public:
  /// `cartesian` is (3, G), and must outlive this. Blocks.
  GVectors(const ExecutionSpace& space, double volume, Columns<const double> cartesian,
           const DeviceArray<const int>& shell_of, Sphere sphere = Sphere::full);

  /// Keeps its own copy. Blocks.
  GVectors(const ExecutionSpace& space, const planewave::PlaneWaves& waves,
           const planewave::Shells& shells);

  std::int64_t size() const { return cartesian_.columns; }
  /// One more than the highest shell in use.
  int shells() const { return shells_; }
  double volume() const { return volume_; }
  Sphere sphere() const { return sphere_; }
  const Columns<const double>& cartesian() const { return cartesian_; }
  const DeviceArray<const int>& shell_of() const { return shell_of_; }

 private:
  double volume_;
  Sphere sphere_;
  DeviceArray<double> own_vectors_;
  Columns<const double> cartesian_;
  DeviceArray<const int> shell_of_;
  int shells_;
};

/// Writes Q(first + g) to columns 2 g and 2 g + 1 of `q`, as real and imaginary part, for as many G
/// as that has room for. Rows are pairs. Does not block.
void compute_q(const ExecutionSpace& space, const PairTable& pairs, const GVectors& g,
               const RadialIntegrals& values, Columns<double> q, std::int64_t first = 0);

/// The same for |G| volume dQ/dG_axis, which is zero at G = 0. `slopes` are dq/d|G|.
void compute_q_derivative(const ExecutionSpace& space, const PairTable& pairs, const GVectors& g,
                          const RadialIntegrals& values, const RadialIntegrals& slopes, int axis,
                          Columns<double> derivative, std::int64_t first = 0);

}  // namespace psammos::augment
