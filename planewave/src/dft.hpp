// Short transforms in registers, unrolled at compile time. A value is a complex number, or a pack
// of them.
#pragma once

#include <psammos/core/matrix_tile.hpp>
#include <psammos/core/unroll.hpp>
#include <psammos/planewave/columns.hpp>

namespace psammos::planewave::detail {

inline constexpr int max_radix = 16;

/// cos(2 pi k / n), from a series that is exact to rounding over an eighth of a turn.
KOKKOS_INLINE_FUNCTION constexpr double cosine_of_turn(int k, int n) {
  k = (k % n + n) % n;
  if (2 * k > n) return cosine_of_turn(n - k, n);
  if (4 * k > n) return -cosine_of_turn(n - 2 * k, 2 * n);
  const bool as_sine = 8 * k > n;
  const double x = 6.283185307179586476925 * (as_sine ? n - 4 * k : 4 * k) / (4 * n);
  double sum = 1;
  for (int power = as_sine ? 21 : 20; power > 1; power -= 2)
    sum = 1 - sum * x * x / (power * (power - 1));
  return as_sine ? x * sum : sum;
}

KOKKOS_INLINE_FUNCTION constexpr double sine_of_turn(int k, int n) {
  return cosine_of_turn(4 * k - n, 4 * n);
}

/// value exp(2 pi i K / N)
template <int K, int N, class Value>
PSAMMOS_LANE_FUNCTION Value rotated(const Value& value) {
  using Real = Value::value_type;
  constexpr Real c = Real(cosine_of_turn(K, N));
  constexpr Real s = Real(sine_of_turn(K, N));
  if constexpr (2 * K % N == 0) {
    return c > 0 ? value : -value;
  } else if constexpr (4 * K % N == 0) {
    return s > 0 ? Value(-value.imag(), value.real()) : Value(value.imag(), -value.real());
  } else {
    return value * Complex<Real>(c, s);
  }
}

KOKKOS_INLINE_FUNCTION constexpr int least_factor(int n) {
  int factor = 2;
  while (factor < n && n % factor != 0) ++factor;
  return factor;
}

/// The highest power of the least prime factor, unless that is all of n.
KOKKOS_INLINE_FUNCTION constexpr int first_part(int n) {
  const int prime = least_factor(n);
  int part = prime;
  while (n % (part * prime) == 0) part *= prime;
  return part < n ? part : n == 16 ? 4 : prime;
}

/// The number below p q with these remainders.
KOKKOS_INLINE_FUNCTION constexpr int with_remainders(int mod_p, int p, int mod_q, int q) {
  while (mod_q % p != mod_p) mod_q += q;
  return mod_q;
}

template <int Sign, int N, class Value>
PSAMMOS_LANE_FUNCTION void dft(Value (&v)[N]);

/// Points j and N - j share their cosine and sine.
template <int Sign, int N, class Value>
PSAMMOS_LANE_FUNCTION void dft_of_odd_prime(Value (&v)[N]) {
  using Real = Value::value_type;
  constexpr Fixed<N / 2 - 1> last;
  Value sums[N / 2];
  Value differences[N / 2];
  const Value first = v[0];
  for_up_to(last, [&](int j) PSAMMOS_INLINE_LAMBDA {
    sums[j] = v[j + 1] + v[N - 1 - j];
    differences[j] = v[j + 1] - v[N - 1 - j];
    v[0] += sums[j];
  });
  for_up_to(last, [&](auto k) PSAMMOS_INLINE_LAMBDA {
    Value even = first;
    Value odd{};
    for_up_to(last, [&](auto j) PSAMMOS_INLINE_LAMBDA {
      constexpr int turn = (decltype(j){} + 1) * (decltype(k){} + 1);
      constexpr Real c = Real(cosine_of_turn(turn, N));
      constexpr Real s = Real(sine_of_turn(Sign * turn, N));
      even += c * sums[j];
      odd = j == 0 ? s * differences[j] : odd + s * differences[j];
    });
    v[k + 1] = even + rotated<1, 4>(odd);
    v[N - 1 - k] = even - rotated<1, 4>(odd);
  });
}

/// Coprime parts need no rotations between them, if the points are taken in the right order.
template <int Sign, int P, int Q, class Value>
PSAMMOS_LANE_FUNCTION void dft_in_parts(Value (&v)[P * Q]) {
  constexpr bool coprime = Q % least_factor(P) != 0;
  Value between[P][Q];
  for_up_to(Fixed<Q - 1>{}, [&](auto b) PSAMMOS_INLINE_LAMBDA {
    Value part[P];
    for_up_to(Fixed<P - 1>{}, [&](int a) PSAMMOS_INLINE_LAMBDA {
      part[a] = v[(Q * a + (coprime ? P : 1) * b) % (P * Q)];
    });
    dft<Sign>(part);
    for_up_to(Fixed<P - 1>{}, [&](auto k) PSAMMOS_INLINE_LAMBDA {
      constexpr int turn = coprime ? 0 : Sign * int{decltype(b){}} * int{decltype(k){}};
      between[k][b] = rotated<turn, P * Q>(part[k]);
    });
  });
  for_up_to(Fixed<P - 1>{}, [&](auto k) PSAMMOS_INLINE_LAMBDA {
    dft<Sign>(between[k]);
    for_up_to(Fixed<Q - 1>{}, [&](auto j) PSAMMOS_INLINE_LAMBDA {
      constexpr int low = decltype(k){};
      constexpr int high = decltype(j){};
      constexpr int place = coprime ? with_remainders(low, P, high, Q) : low + P * high;
      v[place] = between[low][high];
    });
  });
}

/// v[k] = sum of v[j] exp(Sign 2 pi i j k / N)
template <int Sign, int N, class Value>
PSAMMOS_LANE_FUNCTION void dft([[maybe_unused]] Value (&v)[N]) {
  if constexpr (N == 2) {
    const Value difference = v[0] - v[1];
    v[0] += v[1];
    v[1] = difference;
  } else if constexpr (N > 2 && least_factor(N) == N) {
    dft_of_odd_prime<Sign>(v);
  } else if constexpr (N > 2) {
    dft_in_parts<Sign, first_part(N), N / first_part(N)>(v);
  }
}

}  // namespace psammos::planewave::detail
