// One thread per segment, or per few small groups.
#pragma once

#include "sums.hpp"

namespace psammos::md_reduce::detail {

template <class Reduction>
struct PortableKernel {
  using Own = Sums<Reduction::width>;

  /// Small groups per job, which keeps a CPU's loop over them tight.
  static constexpr int run = on_gpu ? 1 : 64;

  KOKKOS_FUNCTION void operator()(std::int64_t job) const {
    if (job < pieces.first_slot[0]) return sum_segment(job);
    // No store can change a copy, so it stays in registers.
    const Reduction own = reduction;
    const std::int64_t first = pieces.first_slot[0] + (job - pieces.first_slot[0]) * run;
    const Slot* end = pieces.slots + smaller<std::int64_t>(first + run, pieces.first_slot[classes]);
    for (const Slot* slot = pieces.slots + first; slot < end; ++slot)
      own.finish(slot->group, Own::template of_slot<1>(own, *slot, 0, 1));
  }

  /// The last segment to arrive finishes the group.
  KOKKOS_FUNCTION void sum_segment(std::int64_t index) const {
    const Slot slot = pieces.slots[index];
    const Split split = pieces.splits[index];
    Own sums = Own::template of_slot<1>(reduction, slot, 0, 1);
    volatile double* partial = pieces.partial_sums;
    Own::for_each([&](int i) { partial[index * Reduction::width + i] = sums.values[i]; });
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(pieces.arrivals + split.first, 1) + 1 < split.count) return;
    pieces.arrivals[split.first] = 0;
    Kokkos::memory_fence();
    sums = {};
    for (std::int64_t segment = split.first; segment < split.first + split.count; ++segment)
      Own::for_each([&](int i) { sums.values[i] += partial[segment * Reduction::width + i]; });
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
  const int segments = pieces.first_slot[0];
  const int jobs = segments + divide_up(pieces.first_slot[classes] - segments,
                                        int{PortableKernel<Reduction>::run});
  Kokkos::parallel_for(label, Policy(space, 0, jobs), PortableKernel<Reduction>{pieces, reduction});
}

}  // namespace psammos::md_reduce::detail
