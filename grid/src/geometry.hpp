// What the coefficient stage and the grid stage agree on: where each product lies, which points
// it touches, and where its polynomial is stored.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/core/workshop.hpp>
#include <psammos/grid/task_list.hpp>

namespace psammos::grid::detail {

inline constexpr int X = 0;
inline constexpr int Y = 1;
inline constexpr int Z = 2;

/// The degree of a product of two shells, and what operators and derivatives can add to it.
inline constexpr int max_pair_degree = 2 * max_angular_momentum;
inline constexpr int max_extra_degree = 4;
inline constexpr int max_degree = max_pair_degree + max_extra_degree;

/// In grid steps.
inline constexpr int max_half_width = 1 << 14;

/// The points from `low` to `high`, both included.
struct Interval {
  int low;
  int high;

  KOKKOS_FUNCTION int size() const { return high - low + 1; }
  KOKKOS_FUNCTION bool contains(int point) const { return low <= point && point <= high; }
  KOKKOS_FUNCTION bool meets(int first, int count) const {
    return low < first + count && first <= high;
  }
  KOKKOS_FUNCTION Interval shifted(int by) const { return {low + by, high + by}; }
  KOKKOS_FUNCTION Interval clipped(const Interval& to) const {
    return {larger(low, to.low), smaller(high, to.high)};
  }
  KOKKOS_FUNCTION Interval joined(const Interval& with) const {
    return {smaller(low, with.low), larger(high, with.high)};
  }
};
using Box = Triple<Interval>;

/// A point in local grid indices, split so that moving it by whole periods loses nothing.
struct GridPoint {
  Index3 whole;
  /// From 0 to 1, give or take rounding.
  Vector3 fraction;

  /// index - this, in steps
  KOKKOS_FUNCTION double offset_of(int axis, int index) const {
    return (index - whole[axis]) - fraction[axis];
  }
};

/// A task's product without its polynomial.
struct Gaussian {
  GridPoint centre;
  int level;
  double exponent;
  double radius;
  int degree;
  int border_mask;
  /// The same for products whose two exponents are.
  std::int64_t exponent_pair;
};

/// Beyond this a Gaussian is smaller than any double.
KOKKOS_INLINE_FUNCTION double useful_radius(double radius, double exponent) {
  return exponent * radius * radius <= 700 ? radius : std::sqrt(700 / exponent);
}

struct LevelGeometry {
  Level shape;
  Lattice step;
  /// step[i] . step[j]
  Matrix3 metric;
  /// Polynomials are in the offsets from the centre, in steps, times this: the steps' lengths if
  /// all levels are axis-aligned, so that the variables are Cartesian, and otherwise 1.
  Vector3 unit;
  /// Grid planes per unit length.
  Vector3 fineness;
  /// Tasks with a smaller radius are skipped.
  double least_radius;
  /// How far a footprint reaches beyond the task's sphere, in steps.
  double margin;

  KOKKOS_FORCEINLINE_FUNCTION GridPoint locate(const Vector3& position) const {
    const Vector3 steps = step.fractional(position);
    const Vector3 whole{std::floor(steps[X]), std::floor(steps[Y]), std::floor(steps[Z])};
    // Taken from what is left of the position, the fraction is free of the rounding of `steps`.
    const Vector3 fraction = step.fractional(add(position, step.cartesian(whole), -1));
    const auto local = [&](int axis) PSAMMOS_INLINE_LAMBDA {
      return wrap(std::int64_t(whole[axis]) - shape.shift[axis], shape.points[axis]);
    };
    return {{local(X), local(Y), local(Z)}, fraction};
  }

  /// The box footprint, before wrapping and masking.
  KOKKOS_FUNCTION Box footprint(const Gaussian& gaussian) const {
    const double radius = useful_radius(gaussian.radius, gaussian.exponent);
    Box box{};
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = radius * fineness[axis] + margin;
      const double fraction = gaussian.centre.fraction[axis];
      box[axis] =
          Interval{int(std::ceil(fraction - reach)), int(std::floor(fraction + reach))}.shifted(
              gaussian.centre.whole[axis]);
    }
    return box;
  }

  /// The wrapped local indices that a task with this mask may touch.
  KOKKOS_FUNCTION Interval allowed(int axis, int border_mask) const {
    const int lower = (border_mask >> (2 * axis)) % 2 * shape.border[axis];
    const int upper = (border_mask >> (2 * axis + 1)) % 2 * shape.border[axis];
    return {lower, smaller(shape.local_points[axis] - upper, shape.points[axis]) - 1};
  }
};

struct Multigrid {
  Multigrid(const Workshop& space, const std::vector<Level>& shapes);

  /// Whether any level's steps are off the axes.
  bool skew = false;
  std::vector<LevelGeometry> levels;
  DeviceArray<const LevelGeometry> device_levels;
};

template <class T>
using PerDegree = Kokkos::Array<T, max_pair_degree + 1>;

/// One polynomial, or its moments, per product. Products are numbered by rising degree.
struct Polynomials {
  double* values;
  std::int64_t size;
  /// What the call adds to the degree of every product.
  int extra_degree;
  PerDegree<std::int64_t> origin;

  KOKKOS_FUNCTION double* of(int product, int pair_degree) const {
    const std::int64_t length = monomials_up_to(pair_degree + extra_degree);
    return values + (origin[pair_degree] + product * length);
  }
};

}  // namespace psammos::grid::detail
