// For one or two short groups only latency counts, so no table is read and nothing passes through
// device memory. A group takes one team or, from compute capability 9.0 on, one cluster of them.
#pragma once

#include "team_sums.hpp"

#ifdef PSAMMOS_HAS_CLUSTERS
#include <cooperative_groups.h>
#endif

namespace psammos::md_reduce::detail {

template <class Reduction>
struct ShortKernel {
  using Own = Sums<Reduction::width>;
  static constexpr int threads = 512;
  static constexpr int resident_teams = 1;

  /// Teams per group, or 0 if this kernel does not suit.
  static int cluster_for(int longest) {
    if (longest <= threads * batch) return longest > 0 ? 1 : 0;
    return longest <= largest_cluster * threads * batch ? largest_cluster : 0;
  }

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const int group = Machine::team() < cluster ? 0 : 1;
    const int part = Machine::team() - group * cluster;
    const int size = group == 0 ? sizes[0] : sizes[1];
    const int share = cluster == 1 ? size : divide_up(size, largest_cluster);
    const Slot slot{group * sizes[0] + part * share, smaller(share, size - part * share), group};
#if defined(PSAMMOS_HAS_CLUSTERS) && defined(__CUDA_ARCH__)
    // A team's memory may be written only once it has started.
    if (cluster > 1) cooperative_groups::cluster_group::barrier_arrive();
#endif
    Own sums = Own::template of_slot<batch>(reduction, slot, Machine::thread(), threads);
    add_lanes(sums, Machine::lanes);
    add_waves<threads>(sums);
#if defined(PSAMMOS_HAS_CLUSTERS) && defined(__CUDA_ARCH__)
    if (cluster > 1) {
      using Cluster = cooperative_groups::cluster_group;
      __shared__ Own of_team[largest_cluster];
      Cluster::barrier_wait();
      if (Machine::thread() == 0) *Cluster::map_shared_rank(&of_team[part], 0) = sums;
      Cluster::sync();
      if (part > 0 || Machine::thread() >= Machine::lanes) return;
      sums = of_team[Machine::lane() % largest_cluster];
      add_lanes(sums, largest_cluster);
    }
#endif
    if (Machine::thread() == 0) reduction.finish(group, sums);
  }

  int sizes[2];
  int cluster;
  Reduction reduction;
};

}  // namespace psammos::md_reduce::detail
