#include "padded_grids.hpp"

namespace psammos::grid::detail {
namespace {

// A row is one job on a CPU, and is spread over this many threads on a GPU.
constexpr int row_threads = on_gpu ? 32 : 1;

struct Layout {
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

  PaddedLevel level;
  int interleave;
  Index3 padded{};
};

bool is_empty(const PaddedLevel& level) {
  return level.points[X] == 0 || level.points[Y] == 0 || level.points[Z] == 0;
}

void pad(const ExecutionSpace& space, const Layout& layout, const double* grid, double* padded) {
  const Index3 points = layout.level.points;
  Kokkos::parallel_for(
      "psammos::grid::pad_grid",
      Range(space, 0, std::int64_t{layout.padded[Z]} * layout.padded[Y] * row_threads),
      KOKKOS_LAMBDA(std::int64_t job) {
        const int row = int(job / row_threads);
        const int y = row % layout.padded[Y];
        const int z = row / layout.padded[Y];
        const double* from = grid + layout.plain_row(y % points[Y], z % points[Z]);
        double* to = padded + layout.padded_row(y, z);
        for (int start = 0; start < layout.padded[X]; start += points[X]) {
          const int length = smaller(points[X], layout.padded[X] - start);
          for (int x = int(job % row_threads); x < length; x += row_threads) {
            to[std::int64_t{start + x} * layout.interleave] = from[x];
          }
        }
      });
}

void fold(const ExecutionSpace& space, const Layout& layout, const double* padded, int copies,
          std::int64_t copy_size, double* grid) {
  const Index3 points = layout.level.points;
  Kokkos::parallel_for(
      "psammos::grid::fold_grid",
      Range(space, 0, std::int64_t{points[Z]} * points[Y] * row_threads),
      KOKKOS_LAMBDA(std::int64_t job) {
        const int row = int(job / row_threads);
        const int first = int(job % row_threads);
        double* to = grid + std::int64_t{row} * points[X];
        const auto add_row = [&](const double* from) {
          for (int start = 0; start < layout.padded[X]; start += points[X]) {
            const int length = smaller(points[X], layout.padded[X] - start);
            for (int x = first; x < length; x += row_threads) {
              to[x] += from[std::int64_t{start + x} * layout.interleave];
            }
          }
        };
        for (int x = first; x < points[X]; x += row_threads) to[x] = 0;
        for (int copy = 0; copy < copies; ++copy) {
          for (int z = row / points[Y]; z < layout.padded[Z]; z += points[Z]) {
            for (int y = row % points[Y]; y < layout.padded[Y]; y += points[Y]) {
              add_row(padded + copy * copy_size + layout.padded_row(y, z));
            }
          }
        }
      });
}

void zero(const ExecutionSpace& space, double* values, std::int64_t size) {
  // A static schedule, so that each host thread first touches about its own copy.
  Kokkos::parallel_for(
      "psammos::grid::zero_grids", Range(space, 0, size),
      KOKKOS_LAMBDA(std::int64_t i) { values[i] = 0; });
}

}  // namespace

PaddedGrids::PaddedGrids(const ExecutionSpace& space, const Multigrid& multigrid,
                         const Padding& padding)
    : padding_(padding) {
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

void PaddedGrids::fill_from(const ExecutionSpace& space, std::size_t level,
                            const ConstValues& grid) {
  reserve(space, "psammos::grid::padded_grids", values_, copy_size_);
  if (!is_empty(levels_[level])) pad(space, {levels_[level], padding_}, grid.data(), values());
}

void PaddedGrids::fill_with_zeros(const ExecutionSpace& space) {
  reserve(space, "psammos::grid::padded_grids", values_, copies() * copy_size_);
  zero(space, values(), copies() * copy_size_);
}

void PaddedGrids::fold_into(const ExecutionSpace& space, std::size_t level,
                            const Values& grid) const {
  if (!is_empty(levels_[level]))
    fold(space, {levels_[level], padding_}, values(), copies(), copy_size_, grid.data());
}

}  // namespace psammos::grid::detail
