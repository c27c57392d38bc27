// The steps of applying a Hamiltonian, each callable alone. Name the precision policy, as in
// apply_kinetic<MixedPrecision>(...). Bands may have more rows than are used. No call blocks.
#pragma once

#include <psammos/planewave/columns.hpp>

namespace psammos::planewave {

/// The caller's maps from plane waves to grid points, checked once. Negative entries are skipped.
class IndexMap {
 public:
  /// `to_minus_g` is for Gamma-only storage. Blocks.
  IndexMap(const ExecutionSpace& space, const DeviceArray<const int>& to_g,
           std::int64_t grid_points, const DeviceArray<const int>& to_minus_g = {});

  const DeviceArray<const int>& to_g() const { return to_g_; }
  const DeviceArray<const int>& to_minus_g() const { return to_minus_g_; }
  std::int64_t grid_points() const { return grid_points_; }

 private:
  DeviceArray<const int> to_g_;
  DeviceArray<const int> to_minus_g_;
  std::int64_t grid_points_;
};

/// h_psi = kinetic psi
template <class Policy>
void apply_kinetic(const ExecutionSpace& space, const Reals<Policy>& kinetic,
                   ConstBands<Policy> psi, Bands<Policy> h_psi);

/// Clears one grid per band and writes the band into it. With a map for -G, also writes the
/// conjugates, except where both maps agree, which is at G = 0.
template <class Policy>
void scatter(const ExecutionSpace& space, const IndexMap& map, ConstBands<Policy> psi,
             FftGrids<Policy> grids);

template <class Policy>
void multiply(const ExecutionSpace& space, const Reals<Policy>& potential, FftGrids<Policy> grids);

/// Adds the grids' values at G to h_psi, with no normalisation.
template <class Policy>
void gather(const ExecutionSpace& space, const IndexMap& map, FftGrids<Policy> grids,
            Bands<Policy> h_psi);

/// residuals = h_psi - eigenvalue s_psi, for the rows of `residuals`, which may be h_psi.
template <class Policy>
void compute_residuals(const ExecutionSpace& space, ConstBands<Policy> h_psi,
                       ConstBands<Policy> s_psi, const Reals<Policy>& eigenvalues,
                       Bands<Policy> residuals);

/// Divides by max(floor, (1 + x + sqrt(1 + (x - 1)^2)) / 2), with x = diagonal - eigenvalue. The
/// constants suit x in rydberg. Bands with a non-zero entry in `converged`, if given, stay as they
/// are.
template <class Policy>
void precondition(const ExecutionSpace& space, const Reals<Policy>& diagonal,
                  const Reals<Policy>& eigenvalues, Bands<Policy> residuals,
                  const DeviceArray<const int>& converged = {}, double floor = 1);

}  // namespace psammos::planewave
