#include "scf/ranks.hpp"

#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>

namespace psammos::scf {
namespace {

/// Pools exchange far less than the ranks within one, which is worth some idle time.
int choose_pools(int ranks, std::int64_t k_points) {
  constexpr double least_busy_share = 0.75;
  int pools = int(smaller<std::int64_t>(ranks, k_points));
  while (ranks % pools != 0 ||
         double(k_points) < least_busy_share * double(round_up<std::int64_t>(k_points, pools)))
    --pools;
  return pools;
}

}  // namespace

Ranks::Ranks(const Communicator& world, std::int64_t all_k_points, int pool_count)
    : all(world), pools(pool_count > 0 ? pool_count : choose_pools(world.size(), all_k_points)) {
  require(all.size() % pools == 0 && pools <= all_k_points, "--pools ", pools, " must divide the ",
          all.size(), " ranks, and be at most the ", all_k_points, " k-points");
  const int own = all.rank() / (all.size() / pools);
  pool = all.split(own);
  const std::int64_t first = all_k_points * own / pools;
  k_points = {first, all_k_points * (own + 1) / pools - first};
}

}  // namespace psammos::scf
