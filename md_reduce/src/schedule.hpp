// Cuts groups into fixed pieces, so that the order of every sum depends on their sizes alone.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/core/kokkos.hpp>

namespace psammos::md_reduce::detail {

inline constexpr bool tuned = PSAMMOS_ENABLE_TUNED_KERNELS != 0;

/// Threads per team of the tuned kernel, and members that each loads at once.
inline constexpr int team_threads = 256;
inline constexpr int batch = 4;

/// The tuned kernel gives a small group of class c a team's 2^c neighbouring lanes.
inline constexpr int classes = tuned ? 6 : 1;

/// The most sums of any reduction.
inline constexpr int most_sums = 10;

/// A small group, or a segment of a large one.
struct Slot {
  std::int64_t begin;
  int size;
  int group;
};

/// The segments of a segment's group.
struct Split {
  int first;
  int count;
};

/// What the kernels see.
struct Pieces {
  /// The segments come first, and then the small groups by class.
  const Slot* slots;
  const Split* splits;
  /// [segment][sum]. For the tuned kernel, all bits are set between calls.
  double* partial_sums;
  /// For the portable kernel: by first segment, and zero between calls.
  int* arrivals;
  /// The sizes of the groups if there are at most two, and otherwise zeros.
  int few_sizes[2];
  int first_slot[classes + 1];
  int first_team[classes + 1];
};

class Schedule {
 public:
  /// Blocks.
  Schedule(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets);

  const Pieces& pieces() const { return pieces_; }

 private:
  Pieces pieces_{};
  DeviceArray<Slot> slots_;
  DeviceArray<Split> splits_;
  DeviceArray<double> partial_sums_;
  DeviceArray<int> arrivals_;
};

}  // namespace psammos::md_reduce::detail
