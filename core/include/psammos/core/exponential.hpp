#pragma once

#include <bit>
#include <cmath>
#include <numbers>
#include <psammos/core/monomials.hpp>
#include <psammos/core/pack.hpp>

namespace psammos {

/// An argument whose exponential is exactly zero.
inline constexpr double vanishing_exponent = -1000;

/// exp(x) in each lane, to a few roundings, for x up to 709. Results below 1e-307 may be zero. The
/// library's function does not vectorise.
KOKKOS_FORCEINLINE_FUNCTION Pack exponential_of(const Pack& x) {
#if PSAMMOS_ON_GPU
  return std::exp(x);
#else
  using Bits [[gnu::vector_size(sizeof(Pack))]] = std::uint64_t;
  constexpr int bias = 1023;
  // The first part of ln 2 has so few bits that its multiples are exact.
  constexpr double ln2_high = 0x1.62e42feep-1;
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  // Adding this rounds to a whole number, and leaves that in the lowest bits as a double's
  // exponent.
  constexpr double rounder = 0x1.8p52 + bias;
  // Here that exponent is all zeros.
  const Pack least = Pack{} - bias * std::numbers::ln2;
  const Pack bounded = x < least ? least : x;
  const Pack rounded = bounded * std::numbers::log2e + rounder;
  const Pack doublings = rounded - rounder;
  const Pack rest = (bounded - doublings * ln2_high) - doublings * ln2_low;
  const Pack square = rest * rest;
  // Two short chains of products, for even and odd powers, take less time than one.
  constexpr int last = 6;
  Pack even = Pack{} + 1 / factorial(2 * last);
  Pack odd = Pack{} + 1 / factorial(2 * last + 1);
  for_up_to(Fixed<last - 1>{}, [&](auto step) PSAMMOS_INLINE_LAMBDA {
    constexpr int k = last - 1 - decltype(step){};
    constexpr double for_even = 1 / factorial(2 * k);
    constexpr double for_odd = 1 / factorial(2 * k + 1);
    even = even * square + for_even;
    odd = odd * square + for_odd;
  });
  return (odd * rest + even) * std::bit_cast<Pack>(std::bit_cast<Bits>(rounded) << 52);
#endif
}

}  // namespace psammos
