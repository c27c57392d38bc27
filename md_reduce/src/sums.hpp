// A reduction says what is summed over a group's members, and what becomes of the sums:
//
//   static constexpr int width;
//   void add(int group, const Members&, Sums<width>&) const;
//   void finish(int group, const Sums<width>&) const;
#pragma once

#include <psammos/core/monomials.hpp>

#include "schedule.hpp"

namespace psammos::md_reduce::detail {

template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_batch(const Body& body) {
  for_up_to(Fixed<batch - 1>{}, body);
}

/// A batch. Those past the end of a slot repeat its last member, so that all can be loaded.
struct Members {
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(int i) const {
    return begin + smaller(first + i * step, size - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const {
    return batch == 1 || first + i * step < size;
  }

  std::int64_t begin;
  int size;
  int first;
  int step;
};

template <int Width>
struct Sums {
  static_assert(Width <= most_sums);

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(const Body& body) {
    for_up_to(Fixed<Width - 1>{}, body);
  }

  /// Of every `step`-th member of a slot.
  template <class Reduction>
  KOKKOS_FORCEINLINE_FUNCTION static Sums of_slot(const Reduction& reduction, const Slot& slot,
                                                  int first, int step) {
    Sums sums{};
    for (; first < slot.size; first += batch * step)
      reduction.add(slot.group, {slot.begin, slot.size, first, step}, sums);
    return sums;
  }

  /// Of every `step`-th segment, which other threads have written.
  KOKKOS_FORCEINLINE_FUNCTION static Sums of_segments(const Pieces& pieces, const Split& split,
                                                      int first, int step) {
    Sums sums{};
    for (; first < split.count; first += step) {
      const volatile double* partial =
          pieces.partial_sums + std::int64_t{split.first + first} * Width;
      for_each([&](int i) PSAMMOS_INLINE_LAMBDA { sums.values[i] += partial[i]; });
    }
    return sums;
  }

  /// Hands in a segment's sums. True for the last of its group to do so.
  KOKKOS_FORCEINLINE_FUNCTION bool hand_in(const Pieces& pieces, int segment,
                                           const Split& split) const {
    for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      pieces.partial_sums[std::int64_t{segment} * Width + i] = values[i];
    });
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(pieces.arrivals + split.first, 1) + 1 < split.count) return false;
    pieces.arrivals[split.first] = 0;
    Kokkos::memory_fence();
    return true;
  }

  double values[Width];
};

}  // namespace psammos::md_reduce::detail
