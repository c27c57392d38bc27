// Real harmonics Y_lm, orthonormal on the sphere and with no Condon-Shortley phase. Negative m go
// with sines: for l = 1, m = -1, 0 and 1 are positive multiples of y, z and x.
#pragma once

#include <psammos/core/monomials.hpp>
#include <vector>

namespace psammos {

/// r^l Y_lm as coefficients of the monomials of degree l.
std::vector<double> solid_harmonic(int l, int m);

/// A value with its derivative along some path.
template <class T>
struct Sloped {
  KOKKOS_FORCEINLINE_FUNCTION Sloped operator+(const Sloped& b) const {
    return {value + b.value, slope + b.slope};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sloped operator-(const Sloped& b) const {
    return {value - b.value, slope - b.slope};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sloped operator*(const Sloped& b) const {
    return {value * b.value, slope * b.value + value * b.slope};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sloped operator+(double b) const { return {value + b, slope}; }
  KOKKOS_FORCEINLINE_FUNCTION Sloped operator*(double b) const { return {value * b, slope * b}; }

  T value;
  T slope;
};

namespace detail {

/// Of z^(l - m - 2 k) in Y_lm / Re (x + i y)^m, for m >= 0.
KOKKOS_INLINE_FUNCTION constexpr double harmonic_coefficient(int l, int m, int k) {
  const double square = (m == 0 ? 1 : 2) * (2 * l + 1) / (4 * 3.14159265358979323846) *
                        factorial(l - m) / factorial(l + m);
  double root = 1;
  for (int step = 0; step < 60; ++step) root = (root + square / root) / 2;
  return (k % 2 == 0 ? root : -root) * factorial(2 * (l - k)) /
         ((1 << l) * factorial(k) * factorial(l - k) * factorial(l - m - 2 * k));
}

}  // namespace detail

/// values[l + m] = Y_lm at the unit vector u. T is a number, a Pack, or either with a slope.
template <int L, class T>
KOKKOS_FORCEINLINE_FUNCTION void harmonics_of(Fixed<L> l, const T (&u)[3], T (&values)[2 * L + 1]) {
  const T z_squared = u[2] * u[2];
  T cosine = u[0];
  T sine = u[1];
  for_up_to(l, [&](auto order) PSAMMOS_INLINE_LAMBDA {
    constexpr int m = decltype(order){};
    T polynomial{};
    for_up_to(Fixed<(L - m) / 2>{}, [&](auto k) PSAMMOS_INLINE_LAMBDA {
      constexpr double coefficient = detail::harmonic_coefficient(L, m, decltype(k){});
      polynomial = (k == 0 ? T{} : polynomial * z_squared) + coefficient;
    });
    if ((L - m) % 2 == 1) polynomial = polynomial * u[2];
    if (m > 1) {
      const T next = cosine * u[0] - sine * u[1];
      sine = sine * u[0] + cosine * u[1];
      cosine = next;
    }
    values[L - m] = polynomial * sine;
    values[L + m] = m == 0 ? polynomial : polynomial * cosine;
  });
}

/// The same at u = q / |q|, with |q| dY_lm/dq_axis as the slopes.
template <int L, class T>
KOKKOS_FORCEINLINE_FUNCTION void sloped_harmonics_of(Fixed<L> l, const T (&u)[3], int axis,
                                                     Sloped<T> (&values)[2 * L + 1]) {
  const T along = axis == 0 ? u[0] : axis == 1 ? u[1] : u[2];
  const Sloped<T> path[3] = {{u[0], double(axis == 0) - along * u[0]},
                             {u[1], double(axis == 1) - along * u[1]},
                             {u[2], double(axis == 2) - along * u[2]}};
  harmonics_of(l, path, values);
}

}  // namespace psammos
