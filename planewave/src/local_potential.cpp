#include <psammos/planewave/elementwise.hpp>
#include "local_stage.hpp"

namespace psammos::planewave {
namespace {

template <class Real>
double sum_of(const ExecutionSpace& space, const Real* values, std::int64_t count) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "psammos::planewave::sum_potential", Range(space, 0, count),
      KOKKOS_LAMBDA(std::int64_t i, double& total) { total += values[i]; }, sum);
  wait_for(space);
  return sum;
}

}  // namespace

template <class Policy>
LocalPotential<Policy>::LocalPotential(const ExecutionSpace& space, const Placement& placement,
                                       const Options& options)
    : rows_(placement.map.size()),
      points_(std::int64_t{placement.grid[0]} * placement.grid[1] * placement.grid[2]),
      gamma_only_(placement.gamma_only) {
#if PSAMMOS_ENABLE_TUNED_KERNELS
  if (options.tuned) stage_ = detail::make_fused_local<Policy>(space, placement, options);
#else
  require(!options.tuned,
          "options.tuned: this psammos was built without PSAMMOS_ENABLE_TUNED_KERNELS");
#endif
  tuned_ = stage_ != nullptr;
#if !PSAMMOS_ON_GPU
  stage_ = detail::make_packed_local<Policy>(space, placement, options);
#endif
  if (!stage_) stage_ = detail::make_portable_local<Policy>(space, placement, options);
}

template <class Policy>
LocalPotential<Policy>::~LocalPotential() = default;

template <class Policy>
double LocalPotential<Policy>::set_potential(const ExecutionSpace& space,
                                             const Reals<Policy>& potential) {
  require_size(potential.size(), points_, "potential");
  const double mean = sum_of(space, potential.data(), points_) / double(points_);
  require(std::isfinite(mean), "potential is not finite");
  // The transforms are not normalised.
  stage_->set_potential(space, potential.data(), 1 / double(points_));
  wait_for(space);
  return mean;
}

template <class Policy>
void LocalPotential<Policy>::apply(const ExecutionSpace& space, const Reals<Policy>& kinetic,
                                   ConstBands<Policy> psi, Bands<Policy> h_psi) {
  if (kinetic.size() > 0) require_size(kinetic.size(), rows_, "kinetic");
  stage_->apply(space, {gamma_only_, checked(psi, "psi", rows_, psi.columns),
                        checked(h_psi, "h_psi", rows_, psi.columns),
                        kinetic.size() > 0 ? kinetic.data() : nullptr, nullptr});
}

template <class Policy>
void LocalPotential<Policy>::add_density(const ExecutionSpace& space, ConstBands<Policy> psi,
                                         const Reals<Policy>& weights, double scale,
                                         const DeviceArray<Real>& density) {
  require_size(weights.size(), psi.columns, "weights");
  require_size(density.size(), points_, "density");
  stage_->add_density(
      space, {gamma_only_, checked(psi, "psi", rows_, psi.columns), {}, nullptr, weights.data()},
      scale, density.data());
}

template class LocalPotential<SinglePrecision>;
template class LocalPotential<MixedPrecision>;
template class LocalPotential<DoublePrecision>;

}  // namespace psammos::planewave
