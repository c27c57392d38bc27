// Precision policies. Kernels call std::exp, std::sqrt and so on with the policy's types, and
// overloading picks the matching function on the host and on the device.
#pragma once

#include <limits>

namespace psammos {

template <class StorageType, class ComputeType>
struct Precision {
  /// The type of the caller's data and of sums.
  using Storage = StorageType;
  /// The type of the terms.
  using Compute = ComputeType;

  /// Thresholds and tolerances scale with this.
  static constexpr Storage epsilon = std::numeric_limits<Compute>::epsilon();
};

using SinglePrecision = Precision<float, float>;
using MixedPrecision = Precision<double, float>;
using DoublePrecision = Precision<double, double>;

}  // namespace psammos
