// The monomials x^i y^j z^k, ordered by degree, then by falling i, then by falling j:
// 1, x, y, z, xx, xy, xz, yy, yz, zz, ... A polynomial of lower degree is a prefix of this order.
#pragma once

#include <psammos/core/kokkos.hpp>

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

/// An integer known at compile time. Code that takes either this or an int is written once, and
/// unrolls where it can.
template <int Value>
struct Fixed {
  KOKKOS_FORCEINLINE_FUNCTION constexpr operator int() const { return Value; }
};

template <int A, int B>
KOKKOS_FORCEINLINE_FUNCTION constexpr Fixed<A + B> operator+(Fixed<A>, Fixed<B>) {
  return {};
}

template <int A, int B>
KOKKOS_FORCEINLINE_FUNCTION constexpr Fixed<A - B> operator-(Fixed<A>, Fixed<B>) {
  return {};
}

template <int A, int B>
KOKKOS_FORCEINLINE_FUNCTION constexpr Fixed<A * B> operator*(Fixed<A>, Fixed<B>) {
  return {};
}

// Host code passes these loops host-only lambdas, which nvcc takes for calls from the device.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20011, 20013, 20014, 20015
#endif

/// Calls body(Fixed<value>{}), for a value from Least to Most.
template <int Least, int Most, class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_fixed([[maybe_unused]] int value, const Body& body) {
  if constexpr (Most > Least) {
    if (value < Most) return with_fixed<Least, Most - 1>(value, body);
  }
  body(Fixed<Most>{});
}

/// Calls body(0), ..., body(last).
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_up_to(int last, const Body& body) {
  for (int i = 0; i <= last; ++i) body(i);
}

template <int... Values, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_value(std::integer_sequence<int, Values...>,
                                                [[maybe_unused]] const Body& body) {
  (body(Fixed<Values>{}), ...);
}

template <int Last, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_up_to(Fixed<Last>, const Body& body) {
  for_each_value(std::make_integer_sequence<int, Last + 1>{}, body);
}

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
