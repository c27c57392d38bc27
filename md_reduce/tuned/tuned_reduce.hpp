// A team takes one segment, or as many small groups of one class as it has lanes for.
#pragma once

#include <psammos/core/gpu.hpp>

#include "../src/sums.hpp"
#include "launch.hpp"

namespace psammos::md_reduce::detail {

/// The short form is for one or two groups, where only latency counts: a thread takes one member.
template <class Reduction, bool Short>
struct TunedKernel {
  using Machine = Gpu<>;
  using Own = Sums<Reduction::width>;
  static constexpr int threads = team_threads;
  static constexpr int resident_teams = 4;
  static constexpr int waves = threads / Machine::lanes;
  static constexpr bool leaves_room = Short;
  static constexpr long long unwritten = -1;

  struct Job {
    Slot slot;
    Split split;
    int lanes;
  };

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const Job job = Short ? short_job() : listed_job();
    const int rank = Machine::thread() & (job.lanes - 1);
    Own sums = Own::template of_slot<(Short ? 1 : batch)>(reduction, job.slot, rank, job.lanes);
    add_lanes(sums, job.lanes);
    if (job.lanes == threads) add_waves(sums);
    if (job.split.count > 1) {
      // The group's last team started after all the others, so it can wait for them.
      if (Machine::team() + 1 < job.split.first + job.split.count)
        return rank == 0 ? hand_in(sums) : void();
      if (rank != 0) sums = {};
      const int collectors = Short ? Machine::lanes : threads;
      if (rank >= collectors) return;
      for (int segment = job.split.first + rank; segment < Machine::team(); segment += collectors)
        collect(segment, sums);
      add_lanes(sums, collectors);
      if (!Short) {
        Machine::sync_team();
        add_waves(sums);
      }
    }
    if (rank == 0 && job.slot.size > 0) reduction.finish(job.slot.group, sums);
  }

  PSAMMOS_LANE_FUNCTION Job short_job() const {
    const int sizes[2] = {pieces.short_sizes[0], pieces.short_sizes[1]};
    const int first_teams = divide_up(sizes[0], int{threads});
    const bool second = Machine::team() >= first_teams;
    const int size = second ? sizes[1] : sizes[0];
    const Split split{second ? first_teams : 0, divide_up(size, int{threads})};
    const int skipped = (Machine::team() - split.first) * threads;
    return {{(second ? sizes[0] : 0) + skipped, smaller(size - skipped, int{threads}), int{second}},
            split,
            threads};
  }

  PSAMMOS_LANE_FUNCTION Job listed_job() const {
    const int team = Machine::team();
    if (team < pieces.first_team[0]) return {pieces.slots[team], pieces.splits[team], threads};
    int lanes = 1;
    int index = 0;
    int end = 0;
    for_up_to(Fixed<classes - 1>{}, [&](int c) PSAMMOS_INLINE_LAMBDA {
      if (team < pieces.first_team[c]) return;
      lanes = 1 << c;
      index = pieces.first_slot[c] +
              (((team - pieces.first_team[c]) * threads + Machine::thread()) >> c);
      end = pieces.first_slot[c + 1];
    });
    return {index < end ? pieces.slots[index] : Slot{}, {}, lanes};
  }

  PSAMMOS_LANE_FUNCTION volatile long long* partial_of(int segment) const {
    return reinterpret_cast<long long*>(pieces.partial_sums) + segment * Reduction::width;
  }

  /// Each sum is its own signal, which saves the two fences and the atomic sum of a counter.
  PSAMMOS_LANE_FUNCTION void hand_in(const Own& sums) const {
    Own::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      const long long bits = __double_as_longlong(sums.values[i]);
      partial_of(Machine::team())[i] = bits == unwritten ? bits - 1 : bits;
    });
  }

  PSAMMOS_LANE_FUNCTION void collect(int segment, Own& sums) const {
    long long bits[Reduction::width];
    for (bool complete = false; !complete;) {
      Own::for_each([&](int i) PSAMMOS_INLINE_LAMBDA { bits[i] = partial_of(segment)[i]; });
      complete = true;
      Own::for_each([&](int i)
                        PSAMMOS_INLINE_LAMBDA { complete = complete && bits[i] != unwritten; });
    }
    Own::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      sums.values[i] += __longlong_as_double(bits[i]);
      partial_of(segment)[i] = unwritten;
    });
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
  const int short_teams = divide_up(pieces.short_sizes[0], team_threads) +
                          divide_up(pieces.short_sizes[1], team_threads);
  if (short_teams > 0)
    return launch(space, label, short_teams, TunedKernel<Reduction, true>{pieces, reduction});
  launch(space, label, pieces.first_team[classes],
         TunedKernel<Reduction, false>{pieces, reduction});
}

}  // namespace psammos::md_reduce::detail
