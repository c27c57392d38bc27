// A team takes one segment, or as many small groups of one class as it has lanes for.
#pragma once

#include <psammos/core/gpu.hpp>

#include "../src/sums.hpp"

namespace psammos::md_reduce::detail {

template <class Reduction>
struct TunedKernel {
  using Machine = Gpu<>;
  using Own = Sums<Reduction::width>;
  static constexpr int threads = team_threads;
  static constexpr int resident_teams = 4;
  static constexpr int waves = threads / Machine::lanes;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const int team = Machine::team();
    const bool is_segment = team < pieces.first_team[0];
    int lanes = threads;
    int index = team;
    int end = team + 1;
    for_up_to(Fixed<classes - 1>{}, [&](int c) PSAMMOS_INLINE_LAMBDA {
      if (team < pieces.first_team[c]) return;
      lanes = 1 << c;
      index = pieces.first_slot[c] +
              (((team - pieces.first_team[c]) * threads + Machine::thread()) >> c);
      end = pieces.first_slot[c + 1];
    });
    const int rank = Machine::thread() & (lanes - 1);
    const Slot slot = index < end ? pieces.slots[index] : Slot{};
    const Split split = is_segment ? pieces.splits[index] : Split{};
    Own sums = Own::of_slot(reduction, slot, rank, lanes);
    add_lanes(sums, lanes);
    if (is_segment) add_waves(sums);
    if (split.count > 1) {
      if (__syncthreads_or(rank == 0 && sums.hand_in(pieces, index, split)) == 0) return;
      sums = Own::of_segments(pieces, split, rank, threads);
      add_lanes(sums, split.count);
      if (split.count > Machine::lanes) add_waves(sums);
    }
    if (rank == 0 && index < end) reduction.finish(slot.group, sums);
  }

  PSAMMOS_LANE_FUNCTION static void add_lanes(Own& sums, int lanes) {
    for (int mask = 1; mask < smaller(lanes, int{Machine::lanes}); mask *= 2)
      Own::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
        sums.values[i] += Machine::shuffle_xor(sums.values[i], mask);
      });
  }

  /// Leaves the team's sums with its first thread.
  PSAMMOS_LANE_FUNCTION static void add_waves(Own& sums) {
    __shared__ Own of_wave[waves];
    if (Machine::lane() == 0) of_wave[Machine::thread() / Machine::lanes] = sums;
    Machine::sync_team();
    if (Machine::thread() >= Machine::lanes) return;
    sums = of_wave[Machine::lane() % waves];
    add_lanes(sums, waves);
  }

  Pieces pieces;
  Reduction reduction;
};

template <class Reduction>
void reduce(const ExecutionSpace& space, const char* label, const Pieces& pieces,
            const Reduction& reduction) {
  GpuQueue::launch_in_order(space, label, pieces.first_team[classes],
                            TunedKernel<Reduction>{pieces, reduction});
}

}  // namespace psammos::md_reduce::detail
