// Pools of ranks take runs of k-points, and the ranks of a pool runs of the bands.
#pragma once

#include <psammos/core/communicator.hpp>

namespace psammos::scf {

struct Ranks {
  /// With 0 pools, as many as keep the ranks busy.
  Ranks(const Communicator& world, std::int64_t all_k_points, int pool_count);

  Communicator all;
  int pools;
  Communicator pool;
  Share k_points;
};

}  // namespace psammos::scf
