// A piece's Gaussian as a product of three factors, one per axis. In a skew cell a fourth factor
// holds the cross terms; it is taken about the middle of the bundle and shared by its members.
#pragma once

#include "bundles.hpp"

namespace psammos::grid::detail {

/// exp(height + e (slope - curvature e)) at index peak + e. No index in reach has a larger value.
struct AxisFactor {
  int peak;
  double height;
  double slope;
  double curvature;

  KOKKOS_FUNCTION double at(int index) const {
    const double e = index - peak;
    return std::exp(height + e * (slope - curvature * e));
  }
};

template <bool Skew>
KOKKOS_FORCEINLINE_FUNCTION Triple<AxisFactor> separate(const Piece& piece, const Bundle& bundle,
                                                        const Matrix3& metric) {
  Vector3 centre{};
  for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
    centre[axis] = -piece.centre.offset_of(axis, bundle.origin[axis] + bundle.extent[axis] / 2);
  });
  Triple<AxisFactor> factors{};
  for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
    const int second = (axis + 1) % 3;
    const int third = (axis + 2) % 3;
    const double width = metric[axis][axis];
    // The part of the cross terms that is linear along this axis moves the peak.
    const double shear =
        Skew ? metric[axis][second] * centre[second] + metric[axis][third] * centre[third] : 0;
    const double top = piece.centre.fraction[axis] + (Skew ? shear / width : 0);
    const Interval reach = piece.reach[axis].shifted(-piece.centre.whole[axis]);
    const int peak = piece.centre.whole[axis] +
                     int(clamped<double>(std::floor(top + 0.5), reach.low, reach.high));
    const double d = piece.centre.offset_of(axis, peak);
    factors[axis] = {peak, -piece.exponent * (width * d * d - (2 * d + centre[axis]) * shear),
                     -2 * piece.exponent * (width * d - shear), piece.exponent * width};
  });
  // In a skew cell one height alone may overflow; their sum cannot (see splits_safely).
  factors[X].height += factors[Y].height + factors[Z].height;
  factors[Y].height = 0;
  factors[Z].height = 0;
  return factors;
}

/// The fourth factor is exp(xy x y + xz x z + yz y z), counting points from the bundle's middle.
struct CrossRates {
  KOKKOS_FUNCTION CrossRates(const Matrix3& metric, double exponent)
      : xy(-2 * exponent * metric[X][Y]),
        xz(-2 * exponent * metric[X][Z]),
        yz(-2 * exponent * metric[Y][Z]) {}

  double xy;
  double xz;
  double yz;
};

}  // namespace psammos::grid::detail
