// The stages of short transforms that make up the transform of a line.
#pragma once

#include <numeric>
#include <psammos/core/integers.hpp>

#include "dft.hpp"

namespace psammos::planewave::detail {

/// Divides small non-negative numbers without an integer division.
struct Divisor {
  Divisor() = default;
  KOKKOS_FUNCTION explicit Divisor(int divisor) : value(divisor), inverse(1.0F / float(divisor)) {}

  KOKKOS_FORCEINLINE_FUNCTION int into(int dividend) const {
    return int((float(dividend) + 0.5F) * inverse);
  }

  int value;
  float inverse;
};

struct Stage {
  int radix;
  /// The distance between the points of one short transform.
  Divisor span;
  /// Short transforms per line.
  int count;
  /// Where the stage's rotations start: [offset within the span][output - 1]. Those of a first
  /// stage are followed by their transpose, for lanes that lie along the lines.
  int first_rotation;
};

inline constexpr int max_stages = 4;

template <class Real>
struct LinePlan {
  int length;
  /// At least two.
  int stage_count;
  Stage stages[max_stages];
  const Complex<Real>* rotations;
};

using Radices = std::vector<int>;

/// `count` rising factors from `least` on, with the smallest sum; empty if there are none.
inline Radices factors_of(int length, int count, int least = 1) {
  if (count == 1) return least <= length && length <= max_radix ? Radices{length} : Radices{};
  Radices best;
  for (int factor = least; factor <= max_radix; ++factor) {
    Radices rest =
        length % factor == 0 ? factors_of(length / factor, count - 1, factor) : Radices{};
    if (rest.empty()) continue;
    rest.insert(rest.begin(), factor);
    if (best.empty() ||
        std::reduce(rest.begin(), rest.end()) < std::reduce(best.begin(), best.end()))
      best = rest;
  }
  return best;
}

/// The fewest stages, since each is a trip through scratch memory; empty if the length has none.
inline Radices radices_of(int length) {
  Radices radices;
  for (int count = 2; count <= max_stages && radices.empty(); ++count)
    radices = factors_of(length, count);
  return radices;
}

/// Appends the plan's rotations, and leaves its pointer to them unset.
template <class Real>
LinePlan<Real> plan_line(int length, std::vector<Complex<Real>>& rotations) {
  LinePlan<Real> plan{length, 0, {}, nullptr};
  int span = length;
  for (const int radix : radices_of(length)) {
    span /= radix;
    plan.stages[plan.stage_count++] = {radix, Divisor(span), length / radix, int(rotations.size())};
    const auto append = [&](int offset, int k) {
      rotations.emplace_back(Real(cosine_of_turn(offset * k, radix * span)),
                             Real(sine_of_turn(offset * k, radix * span)));
    };
    const int count = span * (radix - 1);
    for (int i = 0; i < count; ++i) append(i / (radix - 1), 1 + i % (radix - 1));
    for (int i = 0; i < count && plan.stage_count == 1; ++i) append(i % span, 1 + i / span);
  }
  return plan;
}

/// The point in real space that the stages leave at this place of a line.
template <class Real>
KOKKOS_FUNCTION int point_at(const LinePlan<Real>& plan, int place) {
  int point = 0;
  for (int s = plan.stage_count - 1; s >= 0; --s) {
    point = point * plan.stages[s].radix + place % plan.stages[s].radix;
    place /= plan.stages[s].radix;
  }
  return point;
}

}  // namespace psammos::planewave::detail
