// Loops that unroll where their bounds are known at compile time.
#pragma once

#include <psammos/core/kokkos.hpp>

namespace psammos {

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

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

}  // namespace psammos
