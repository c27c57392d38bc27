#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <string_view>

namespace psammos {

/// Not a Kokkos::Array, because older Kokkos reads a View of those as having one more dimension.
template <class T>
struct Triple {
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator[](int i) { return values[i]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T& operator[](int i) const { return values[i]; }
  const T* begin() const { return values; }
  const T* end() const { return values + 3; }

  T values[3];
};

using Vector3 = Triple<double>;
using Index3 = Triple<int>;
/// Three vectors, one per row.
using Matrix3 = Triple<Vector3>;

KOKKOS_INLINE_FUNCTION double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

KOKKOS_INLINE_FUNCTION double norm(const Vector3& a) { return std::sqrt(dot(a, a)); }

/// a + scale b
KOKKOS_INLINE_FUNCTION Vector3 add(const Vector3& a, const Vector3& b, double scale = 1) {
  return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}

bool is_finite(const Vector3& vector);

/// Three independent vectors: the edges of a cell, or the steps of a grid.
class Lattice {
 public:
  /// Throws, naming the argument `name`, if the vectors are not finite or span no volume.
  explicit Lattice(const Matrix3& vectors, std::string_view name = "lattice");
  Lattice() = default;

  KOKKOS_FUNCTION const Vector3& operator[](int axis) const { return vectors_[axis]; }

  /// The vector whose dot product with vector `axis` is 1, and with the other two 0. Its length
  /// is the number of lattice planes per unit length.
  KOKKOS_FUNCTION const Vector3& dual(int axis) const { return duals_[axis]; }

  KOKKOS_FUNCTION double volume() const { return volume_; }

  KOKKOS_FUNCTION Vector3 cartesian(const Vector3& fractional) const {
    Vector3 sum{0, 0, 0};
    for (int axis = 0; axis < 3; ++axis) sum = add(sum, vectors_[axis], fractional[axis]);
    return sum;
  }

  KOKKOS_FUNCTION Vector3 fractional(const Vector3& cartesian) const {
    return {dot(duals_[0], cartesian), dot(duals_[1], cartesian), dot(duals_[2], cartesian)};
  }

  /// Whether the vectors lie exactly along x, y and z.
  bool is_axis_aligned() const;

 private:
  Matrix3 vectors_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Matrix3 duals_ = vectors_;
  double volume_ = 1;
};

}  // namespace psammos
