// One thread per small group or segment.
#pragma once

#include "sums.hpp"

namespace psammos::md_reduce::detail {

template <class Reduction>
struct PortableKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    using Own = Sums<Reduction::width>;
    const Slot slot = pieces.slots[index];
    const Own sums = Own::of_slot(reduction, slot, 0, 1);
    if (index >= pieces.first_slot[0]) return reduction.finish(slot.group, sums);
    const Split split = pieces.splits[index];
    if (sums.hand_in(pieces, int(index), split))
      reduction.finish(slot.group, Own::of_segments(pieces, split, 0, 1));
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
