#include "padded_grids.hpp"

#include <psammos/core/unroll.hpp>

namespace psammos::grid::detail {
namespace {

// A row is one job on a CPU, and is spread over this many threads on a GPU.
constexpr int line_threads = on_gpu ? 32 : 1;

struct Layout {
  Layout() = default;
  Layout(const PaddedLevel& of, const Padding& padding)
      : level(of), interleave(padding.interleave) {
    for (int axis = 0; axis < 3; ++axis) padded[axis] = of.points[axis] + padding.beyond[axis];
    padded[Y] = round_up(padded[Y], interleave);
  }

  KOKKOS_FUNCTION std::int64_t padded_row(int y, int z) const {
    return level.start + z * level.plane + std::int64_t{y / interleave} * level.row +
           y % interleave;
  }

  KOKKOS_FUNCTION std::int64_t plain_row(int y, int z) const {
    return (std::int64_t{z} * level.points[Y] + y) * level.points[X];
  }

  PaddedLevel level{};
  int interleave = 1;
  Index3 padded{};
};

bool is_empty(const PaddedLevel& level) {
  return level.points[X] == 0 || level.points[Y] == 0 || level.points[Z] == 0;
}

struct PadRow {
  static constexpr const char* label = "psammos::grid::pad_grids";
  static int rows_of(const Layout& layout) { return layout.padded[Z] * layout.padded[Y]; }

  KOKKOS_FUNCTION void operator()(const Layout& layout, const double* grid, int row,
                                  int first) const {
    const Index3 points = layout.level.points;
    const int y = row % layout.padded[Y];
    const int z = row / layout.padded[Y];
    const double* from = grid + layout.plain_row(y % points[Y], z % points[Z]);
    double* to = padded + layout.padded_row(y, z);
    for (int start = 0; start < layout.padded[X]; start += points[X]) {
      const int length = smaller(points[X], layout.padded[X] - start);
      for (int x = first; x < length; x += line_threads)
        to[std::int64_t{start + x} * layout.interleave] = from[x];
    }
  }

  double* padded;
};

struct FoldRow {
  static constexpr const char* label = "psammos::grid::fold_grids";
  static int rows_of(const Layout& layout) {
    return layout.level.points[Z] * layout.level.points[Y];
  }

  KOKKOS_FUNCTION void operator()(const Layout& layout, double* grid, int row, int first) const {
    const Index3 points = layout.level.points;
    double* to = grid + std::int64_t{row} * points[X];
    const auto for_images = [&](const auto& body) {
      for (int copy = 0; copy < copies; ++copy) {
        for (int z = row / points[Y]; z < layout.padded[Z]; z += points[Z]) {
          for (int y = row % points[Y]; y < layout.padded[Y]; y += points[Y]) {
            if (!take_mark(layout, copy, y, z)) continue;
            double* from = padded + copy * copy_size + layout.padded_row(y, z);
            for (int start = 0; start < layout.padded[X]; start += points[X])
              body(from + std::int64_t{start} * layout.interleave, layout.padded[X] - start);
          }
        }
      }
    };
    // A GPU thread keeps a point's sum in a register; a CPU streams through whole rows.
    for (int x = first; x < points[X]; x += line_threads) {
      double sum = 0;
      if (on_gpu) {
        for_images([&](const double* from, int length) {
          if (x < length) sum += from[std::int64_t{x} * layout.interleave];
        });
      }
      to[x] = sum;
    }
    if (on_gpu) return;
    for_images([&](double* from, int length) {
      for (int x = 0; x < smaller(length, points[X]); ++x) {
        double& image = from[std::int64_t{x} * layout.interleave];
        to[x] += image;
        image = 0;
      }
    });
  }

  KOKKOS_FUNCTION bool take_mark(const Layout& layout, int copy, int y, int z) const {
    if (on_gpu || marks == nullptr) return true;
    bool& mark = marks_at(marks, copy * copy_size + layout.level.start)[z * layout.padded[Y] + y];
    if (!mark) return false;
    mark = false;
    return true;
  }

  double* padded;
  bool* marks;
  int copies;
  std::int64_t copy_size;
};

/// Calls row(layout, grid, row, first x) for several levels. On a GPU, launching a small level
/// takes longer than its work. On a CPU, each level is shared out by itself.
template <class Row, class Value>
struct RowLoop {
  /// Kokkos would send a larger functor through constant memory, and wait for that.
  static constexpr int most_levels = on_gpu ? 6 : 1;

  struct Part {
    Layout layout;
    Value* grid = nullptr;
    std::int64_t first_row = 0;
  };

  KOKKOS_FUNCTION void operator()(std::int64_t job) const {
    Part own = parts[0];
    for_up_to(Fixed<most_levels - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
      if (i < count && job / line_threads >= parts[i].first_row) own = parts[i];
    });
    row(own.layout, own.grid, int(job / line_threads - own.first_row), int(job % line_threads));
  }

  Row row;
  Part parts[most_levels] = {};
  int count = 0;
};

template <class Row, class View>
void for_each_row(const ExecutionSpace& space, const std::vector<PaddedLevel>& levels,
                  const Padding& padding, std::size_t first, std::size_t end,
                  const GridSet<View>& grids, const Row& row) {
  while (first < end) {
    RowLoop<Row, typename View::value_type> loop{row};
    std::int64_t rows = 0;
    for (; first < end && loop.count < loop.most_levels; ++first) {
      if (is_empty(levels[first])) continue;
      const Layout layout(levels[first], padding);
      loop.parts[loop.count++] = {layout, grids[first].data(), rows};
      rows += Row::rows_of(layout);
    }
    Kokkos::parallel_for(Row::label, Range(space, 0, rows * line_threads), loop);
  }
}

void zero(const ExecutionSpace& space, double* values, std::int64_t size) {
  // A static schedule, so that each host thread first touches about its own copy.
  Kokkos::parallel_for(
      "psammos::grid::zero_grids", Range(space, 0, size),
      KOKKOS_LAMBDA(std::int64_t i) { values[i] = 0; });
}

}  // namespace

PaddedGrids::PaddedGrids(const Workshop& space, const Multigrid& multigrid, const Padding& padding)
    : recycler_(space.recycler), padding_(padding) {
  for (const LevelGeometry& geometry : multigrid.levels) {
    PaddedLevel level{geometry.shape.local_points, 0, 0, copy_size_};
    const Index3 padded = Layout(level, padding).padded;
    level.row = padded[X] * padding.interleave;
    level.plane = std::int64_t{padded[X]} * padded[Y];
    copy_size_ += level.plane * padded[Z];
    levels_.push_back(level);
  }
  device_levels_ = upload(space, "psammos::grid::padded_levels", levels_);
}

void PaddedGrids::fill_from(const ExecutionSpace& space, std::size_t first, std::size_t end,
                            const ConstGrids& grids) {
  if (padding_.is_none()) {
    originals_.resize(levels_.size());
    for (auto l = first; l < end; ++l) originals_[l] = grids[l].data();
    return;
  }
  reserve(Workshop(space, recycler_), "psammos::grid::padded_grids", values_, copy_size_);
  for_each_row(space, levels_, padding_, first, end, grids, PadRow{values()});
}

void PaddedGrids::fill_with_zeros(const ExecutionSpace& space) {
  if (on_gpu || folded_levels_ != levels_.size()) {
    const Workshop shop(space, recycler_);
    const std::int64_t size = copies() * copy_size_;
    reserve(shop, "psammos::grid::padded_grids", values_, size);
    zero(space, values(), size);
    if (padding_.marks_rows) {
      reserve(shop, "psammos::grid::row_marks", marks_, size / pack_size);
      Kokkos::deep_copy(space, marks_, false);
    }
  }
  folded_levels_ = 0;
}

void PaddedGrids::fold_into(const ExecutionSpace& space, std::size_t first, std::size_t end,
                            const Grids& grids) {
  for_each_row(space, levels_, padding_, first, end, grids,
               FoldRow{values(), marks(), copies(), copy_size_});
  folded_levels_ += end - first;
}

}  // namespace psammos::grid::detail
