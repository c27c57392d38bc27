#pragma once

#include <cmath>
#include <psammos/core/monomials.hpp>
#include <psammos/core/pack.hpp>

namespace psammos {

struct Phase {
  Pack cosine;
  Pack sine;
};

/// exp(2 pi i turns), to a few roundings. The library's functions do not vectorise, and spend most
/// of their time on arguments that a number of turns does not have.
KOKKOS_FORCEINLINE_FUNCTION Phase phase_of(const Pack& turns) {
  constexpr double pi = 3.14159265358979323846;
  const Pack half_angle = pi * (turns - map_pack(turns, [](double t) { return std::rint(t); }));
  const Pack square = half_angle * half_angle;
  Pack cosine{};
  Pack sine{};
  constexpr int last = 10;
  for_up_to(Fixed<last>{}, [&](auto step) PSAMMOS_INLINE_LAMBDA {
    constexpr int k = last - decltype(step){};
    constexpr double even = (k % 2 == 0 ? 1 : -1) / factorial(2 * k);
    cosine = k == last ? Pack{} + even : cosine * square + even;
    sine = k == last ? Pack{} + even / (2 * k + 1) : sine * square + even / (2 * k + 1);
  });
  sine *= half_angle;
  return {(cosine - sine) * (cosine + sine), 2 * sine * cosine};
}

}  // namespace psammos
