// The tasks of a list, ordered and grouped on the device for the coefficient stage.
#pragma once

#include "basis_tables.hpp"
#include "geometry.hpp"

namespace psammos::grid::detail {

struct BlockEntry {
  Block layout;
  KindEntry kind_a;
  KindEntry kind_b;
  std::int64_t first_set_pair;

  KOKKOS_FUNCTION std::int64_t set_pair(int set_a, int set_b) const {
    return first_set_pair + std::int64_t{set_a} * kind_b.set_count + set_b;
  }
};

/// Two primitive shells in one block, with some of their periodic images. They are worked on
/// together, so the images share the work between contracted and primitive functions.
struct Pair {
  int block;
  /// Indices into BasisTables::sets.
  int set_a;
  int set_b;
  int primitive_a;
  int primitive_b;
  int first_product;
  int product_count;
};

struct Image {
  Vector3 separation;
  int level;
};

/// Pairs are handled in classes with the same two l_max, ordered by degree.
inline constexpr int shells_per_side = max_angular_momentum + 1;
inline constexpr int pair_classes = (max_pair_degree + 1) * shells_per_side;

KOKKOS_INLINE_FUNCTION constexpr int pair_class(int l_a, int l_b) {
  return (l_a + l_b) * shells_per_side + l_a;
}

struct PairIndex {
  PairIndex(const Workshop& space, const TaskList& list, const std::vector<Block>& layouts,
            const Multigrid& multigrid);

  /// The layout of the products' polynomials for a call, with no storage yet.
  Polynomials layout(int extra_degree) const;

  BasisTables basis;
  DeviceArray<const BlockEntry> blocks;

  /// Ordered by block, sets and primitives.
  DeviceArray<const Pair> pairs;
  /// By BlockEntry::set_pair, with one more entry at the end.
  DeviceArray<const int> set_pair_starts;

  /// The pairs of class c are by_class[class_starts[c]] and on.
  DeviceArray<const int> by_class;
  std::vector<int> class_starts;
  std::vector<std::int64_t> first_product_of_class;

  /// One each per product, that is, per task that is not skipped.
  DeviceArray<const Image> images;
  DeviceArray<const Gaussian> gaussians;
};

}  // namespace psammos::grid::detail
