#pragma once

#include <memory>
#include <psammos/core/lattice.hpp>
#include <psammos/planewave/columns.hpp>
#include <vector>

namespace psammos::planewave {

struct Options {
  /// The fused kernels, which need PSAMMOS_ENABLE_TUNED_KERNELS. Grids with a prime factor above
  /// 13 take the portable path all the same.
  bool tuned = PSAMMOS_ENABLE_TUNED_KERNELS != 0;
  /// Bounds the memory for grids, projectors and projections in passing.
  std::size_t workspace_bytes = std::size_t{2} << 30;
  /// See psammos::scratch_budget.
  std::size_t scratch_bytes = 0;
  /// Apply the projectors as a stored matrix. A CPU in double precision has a faster way.
  bool stored_projectors = false;
};

/// Where the rows of a band lie in an FFT grid that runs x fastest.
struct Placement {
  Index3 grid{};
  /// Rows with a negative entry do not feel the potential and add no density.
  std::vector<int> map;
  bool gamma_only = false;
};

namespace detail {
template <class Policy>
class LocalStage;
}

/// A real potential on a grid, applied by transforms that skip the empty parts of the grid. At
/// Gamma two bands share one transform. Calls must not overlap.
template <class Policy>
class LocalPotential {
 public:
  using Real = Policy::Storage;

  /// Starts with no potential. Blocks.
  LocalPotential(const ExecutionSpace& space, const Placement& placement,
                 const Options& options = {});
  ~LocalPotential();

  bool is_tuned() const { return tuned_; }

  /// Keeps a copy, and returns the mean. Blocks.
  double set_potential(const ExecutionSpace& space, const Reals<Policy>& potential);

  /// h_psi = (kinetic + V) psi. `kinetic` may be empty.
  void apply(const ExecutionSpace& space, const Reals<Policy>& kinetic, ConstBands<Policy> psi,
             Bands<Policy> h_psi);

  /// density += scale weight |sum of psi exp(i G . r)|^2, over the bands
  void add_density(const ExecutionSpace& space, ConstBands<Policy> psi,
                   const Reals<Policy>& weights, double scale, const DeviceArray<Real>& density);

 private:
  std::int64_t rows_;
  std::int64_t points_;
  bool gamma_only_;
  bool tuned_ = false;
  std::unique_ptr<detail::LocalStage<Policy>> stage_;
};

}  // namespace psammos::planewave
