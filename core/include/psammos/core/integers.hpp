// Integer arithmetic for host and device code. Kokkos 3.4 has no min or max.
#pragma once

#include <Kokkos_Macros.hpp>
#include <initializer_list>
#include <type_traits>

namespace psammos {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T clamped(T value, T lowest, T highest) {
  return smaller(larger(value, lowest), highest);
}

/// For a >= 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T a, T b) {
  return (a + b - 1) / b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T round_up(T a, T multiple) {
  return divide_up(a, multiple) * multiple;
}

/// The periodic image of `index` in [0, period).
template <class Index>
KOKKOS_FORCEINLINE_FUNCTION constexpr int wrap(Index index, int period) {
  static_assert(std::is_signed_v<Index>);
  const auto remainder = int(index % period);
  return remainder < 0 ? remainder + period : remainder;
}

/// The first size from `least` on whose only factors are 2, 3 and 5.
inline int fft_size(int least) {
  for (int size = least;; ++size) {
    int rest = size;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

}  // namespace psammos
