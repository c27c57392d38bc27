// One thread per small group or segment.
#pragma once

#include "sums.hpp"

namespace psammos::md_reduce::detail {

template <class Reduction>
struct PortableKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    using Own = Sums<Reduction::width>;
    const Slot slot = pieces.slots[index];
    Own sums = Own::template of_slot<1>(reduction, slot, 0, 1);
    if (index < pieces.first_slot[0]) {
      // The last segment to arrive finishes the group.
      const Split split = pieces.splits[index];
      volatile double* partial = pieces.partial_sums;
      Own::for_each([&](int i) { partial[index * Reduction::width + i] = sums.values[i]; });
      Kokkos::memory_fence();
      if (Kokkos::atomic_fetch_add(pieces.arrivals + split.first, 1) + 1 < split.count) return;
      pieces.arrivals[split.first] = 0;
      Kokkos::memory_fence();
      sums = {};
      for (std::int64_t segment = split.first; segment < split.first + split.count; ++segment)
        Own::for_each([&](int i) { sums.values[i] += partial[segment * Reduction::width + i]; });
    }
    reduction.finish(slot.group, sums);
  }

  Pieces pieces;
  Reduction reduction;
};

template <class Reduction>
void reduce(const ExecutionSpace& space, const char* label, const Pieces& pieces,
            const Reduction& reduction) {
  // Slots differ in size a thousandfold, so a CPU's threads take them as they go.
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(label, Policy(space, 0, pieces.first_slot[classes]),
                       PortableKernel<Reduction>{pieces, reduction});
}

}  // namespace psammos::md_reduce::detail
