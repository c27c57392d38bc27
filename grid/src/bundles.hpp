// Runs of pieces with similar windows, which a kernel treats as one matrix product.
#pragma once

#include "pieces.hpp"

namespace psammos::grid::detail {

/// No bundle is longer than this along any axis.
inline constexpr int max_extent = 64;
inline constexpr int max_width = 32;
inline constexpr int least_size_step = 24;

struct Bundle {
  /// The box around the members' windows.
  Index3 origin;
  Index3 extent;
  int first;
  int count;
  int level;
};

/// What a kernel can take and what it costs.
struct BundleRules {
  /// The most members, at most max_width.
  PerDegree<int> width;
  /// The longest extent, at most max_extent.
  PerDegree<int> longest;
  /// The fixed cost of a bundle, in grid points.
  int overhead;
  /// Whether level 0 has launches of its own.
  bool first_level_apart;
  /// Bundles share a launch if their sums of extents fall in one step of this size, at least
  /// least_size_step. A launch on a GPU then takes little more scratch memory than it needs.
  int size_step;
};

enum class Direction { collocate, integrate };

/// Bundles that can share a launch.
struct BundleGroup {
  const Bundle* bundles;
  int count;
  int pair_degree;
  int width;
  /// Bounds the sum of a bundle's three extents.
  int extent_sum;
  Direction direction;
  bool is_apart;
};

struct BundleList {
  /// Cuts the ordered pieces into the bundles of least total cost, once for each direction.
  BundleList(const Workshop& space, const Multigrid& multigrid,
             const DeviceArray<const Piece>& pieces, const BundleRules& collocate,
             const BundleRules& integrate);

  DeviceArray<const Bundle> bundles;
  /// The most costly kinds first.
  std::vector<BundleGroup> groups;
};

}  // namespace psammos::grid::detail
