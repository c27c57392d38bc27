// A reduction says what is summed over a group's members, and what becomes of the sums:
//
//   static constexpr int width;
//   void add(int group, const Members<Count>&, Sums<width>&) const;
//   void finish(int group, const Sums<width>&) const;
#pragma once

#include <psammos/core/unroll.hpp>

#include "schedule.hpp"

namespace psammos::md_reduce::detail {

/// A batch. Those past the end of a slot repeat its last member, so that all can be loaded.
template <int Count>
struct Members {
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(const Body& body) {
    for_up_to(Fixed<Count - 1>{}, body);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(int i) const {
    return begin + (i == 0 ? first : smaller(first + i * step, size - 1));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return i == 0 || first + i * step < size; }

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
  template <int Count, class Reduction>
  KOKKOS_FORCEINLINE_FUNCTION static Sums of_slot(const Reduction& reduction, const Slot& slot,
                                                  int first, int step) {
    Sums sums{};
    for (; first < slot.size; first += Count * step)
      reduction.add(slot.group, Members<Count>{slot.begin, slot.size, first, step}, sums);
    return sums;
  }

  double values[Width];
};

}  // namespace psammos::md_reduce::detail
