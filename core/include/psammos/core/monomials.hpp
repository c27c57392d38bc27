// The monomials x^i y^j z^k, ordered by degree, then by falling i, then by falling j:
// 1, x, y, z, xx, xy, xz, yy, yz, zz, ... A polynomial of lower degree is a prefix of this order.
#pragma once

#include <psammos/core/unroll.hpp>

namespace psammos {

KOKKOS_INLINE_FUNCTION constexpr double factorial(int n) {
  double product = 1;
  for (int i = 2; i <= n; ++i) product *= i;
  return product;
}

/// The number of monomials of exactly this degree; also that in two variables up to this degree.
KOKKOS_FORCEINLINE_FUNCTION constexpr int monomials_of(int degree) {
  return (degree + 1) * (degree + 2) / 2;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr int monomials_up_to(int degree) {
  return (degree + 1) * (degree + 2) * (degree + 3) / 6;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr int monomial_index(int i, int j, int k) {
  return monomials_up_to(i + j + k - 1) + monomials_of(j + k - 1) + k;
}

// As in unroll.hpp.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20011, 20013, 20014, 20015
#endif

/// Calls body(i, j, k) for the monomials of exactly this degree, in order.
template <class Degree, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_monomials_of(Degree degree, const Body& body) {
  for_up_to(degree, [&](auto yz) PSAMMOS_INLINE_LAMBDA {
    for_up_to(yz, [&](auto k) PSAMMOS_INLINE_LAMBDA { body(degree - yz, yz - k, k); });
  });
}

template <class Degree, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_monomials_up_to(Degree degree, const Body& body) {
  for_up_to(degree, [&](auto each) PSAMMOS_INLINE_LAMBDA { for_monomials_of(each, body); });
}

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

}  // namespace psammos
