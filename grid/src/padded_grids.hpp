// Working copies of the grids, continued periodically past their ends so that a kernel can run
// over an edge without wrapping each index.
#pragma once

#include <psammos/core/pack.hpp>

#include "grid_stage.hpp"

namespace psammos::grid::detail {

struct Padding {
  Index3 beyond;
  /// This many successive y lie next to each other in memory: [z][y / n][x][y % n].
  int interleave = 1;
  /// Host threads each add into a copy of their own.
  int copies = 1;
  /// Whether the kernel marks the rows that it adds to. Only those are then folded, which spares
  /// the vacuum around a molecule, and the part of each copy that its thread did not reach.
  bool marks_rows = false;

  bool is_none() const { return beyond[X] + beyond[Y] + beyond[Z] == 0 && interleave == 1; }
};

struct PaddedLevel {
  Index3 points;
  int row;
  std::int64_t plane;
  std::int64_t start;
};

/// The marks of one level in one copy, [z][y], for a level that starts `offset` into the values.
/// A padded row is at least a pack long, so these do not reach the next level's.
KOKKOS_FORCEINLINE_FUNCTION bool* marks_at(bool* marks, std::int64_t offset) {
  return marks + offset / pack_size;
}

class PaddedGrids {
 public:
  PaddedGrids(const Workshop& space, const Multigrid& multigrid, const Padding& padding);

  /// The levels from `first` to `end` - 1. With no padding, the grids are read where they are.
  void fill_from(const ExecutionSpace& space, std::size_t first, std::size_t end,
                 const ConstGrids& grids);
  void fill_with_zeros(const ExecutionSpace& space);

  /// Overwrites each grid point with the sum of its images in all copies. A CPU leaves zeros
  /// behind, which spares the next `fill_with_zeros` a pass through memory. On a GPU that would
  /// delay the grids' copies to the host.
  void fold_into(const ExecutionSpace& space, std::size_t first, std::size_t end,
                 const Grids& grids);

  /// Valid after a fill.
  double* values() const { return values_.data(); }
  /// Null unless the kernel marks rows.
  bool* marks() const { return marks_.data(); }
  /// In host memory, by level. Valid after a fill with no padding.
  const double* const* originals() const { return originals_.data(); }
  const PaddedLevel* levels() const { return device_levels_.data(); }
  std::int64_t copy_size() const { return copy_size_; }
  int copies() const { return padding_.copies; }

 private:
  std::shared_ptr<Recycler> recycler_;
  Padding padding_;
  std::vector<PaddedLevel> levels_;
  DeviceArray<const PaddedLevel> device_levels_;
  std::int64_t copy_size_ = 0;
  Values values_;
  DeviceArray<bool> marks_;
  std::vector<const double*> originals_;
  std::size_t folded_levels_ = 0;
};

}  // namespace psammos::grid::detail
