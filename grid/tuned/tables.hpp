// The tables of the tuned kernels in scratch memory, and their cross factor in registers.
#pragma once

#include <psammos/core/matrix_tile.hpp>

#include "../src/bundled_stage.hpp"

namespace psammos::grid::detail::tuned {

/// The padded grids are [z][y / 4][x][y % 4], so that a matrix operand is contiguous.
inline constexpr int interleave = 4;

/// A matrix tile's 16 rows are 8 x by 2 z.
inline constexpr int tile_x = 8;
inline constexpr int tile_z = 2;

/// The groups of lanes in a team. They share the tables, and each takes whole jobs.
inline constexpr int team_groups = 4;

/// Polynomials up to degree Top, with the powers of y taken Powers at a time. A kernel that takes
/// all in one pass is for exactly that degree, which the compiler then knows.
template <int Top, int Powers>
struct DegreeRange {
  static constexpr int top = Top;
  static constexpr int powers = Powers;
  static constexpr bool exact = Powers == Top + 1;

  PSAMMOS_LANE_FUNCTION static int degree(const BundleWork& work) {
    return exact ? Top : work.degree;
  }
  PSAMMOS_LANE_FUNCTION static int passes(const BundleWork& work) {
    return exact ? 1 : divide_up(work.degree + 1, Powers);
  }
};

/// A bundle as the lanes see it: y starts at the multiple of `interleave` below the origin.
struct Frame {
  PSAMMOS_LANE_FUNCTION Frame(const BundleWork& work, int team)
      : bundle(work.group.bundles[team]), grid(work.padded_levels[bundle.level]) {
    const int y = wrap(bundle.origin[Y], grid.points[Y]);
    lead = y % interleave;
    values = work.grids + grid.start + std::int64_t{y / interleave} * grid.row;
  }

  PSAMMOS_LANE_FUNCTION int rows() const { return bundle.extent[Y] + lead; }

  /// In plane 0 of the grid.
  PSAMMOS_LANE_FUNCTION double* column(int x, int row) const {
    return values + (std::int64_t{row / interleave} * grid.row +
                     wrap(bundle.origin[X] + x, grid.points[X]) * interleave + row % interleave);
  }

  PSAMMOS_LANE_FUNCTION int first_plane() const { return wrap(bundle.origin[Z], grid.points[Z]); }

  PSAMMOS_LANE_FUNCTION int plane_after(int plane, int planes) const {
    plane += planes;
    while (plane >= grid.points[Z]) plane -= grid.points[Z];
    return plane;
  }

  Bundle bundle;
  PaddedLevel grid;
  int lead;
  double* values;
};

/// [point][power][member]; for y, [point / YBlock][power][place of point and member], with the
/// places in the order in which the lanes read them.
template <class Machine, class Degrees, class YOrder>
struct Tables {
  static constexpr int y_block = YOrder::block;

  /// Bounds what padding adds to the sum of a bundle's extents.
  static constexpr int padding(int z_multiple) {
    return (tile_x - 1) + (interleave - 1 + y_block - 1) + (z_multiple - 1);
  }

  template <bool Skew>
  PSAMMOS_LANE_FUNCTION void fill(const BundleWork& work, const Frame& frame, int z_multiple) {
    const Bundle& bundle = frame.bundle;
    const int degree = Degrees::degree(work);
    width = work.group.width;
    point_stride = (degree + 1) * width;
    const Index3 points{round_up(bundle.extent[X], int{tile_x}),
                        round_up(frame.rows(), int{y_block}),
                        round_up(bundle.extent[Z], z_multiple)};
    x = Machine::scratch();
    y = x + points[X] * point_stride;
    z = y + points[Y] * point_stride;

    const LevelGeometry& level = work.levels[bundle.level];
    const int member = Machine::thread() % width;
    const Piece piece = work.pieces[bundle.first + smaller(member, bundle.count - 1)];
    const auto factors = separate<Skew>(piece, bundle, level.metric);
    const int points_at_once = team_groups * Machine::lanes / width;
    PSAMMOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Interval reach = piece.reach[axis];
      const bool folded = !Skew && piece.is_folded(axis);
      const int period = folded ? level.shape.points[axis] : reach.size();
      const double unit = level.unit[axis];
      for (int point = Machine::thread() / width; point < points[axis]; point += points_at_once) {
        double sums[Degrees::top + 1] = {};
        int index = bundle.origin[axis] + point - (axis == Y ? frame.lead : 0);
        const bool inside = member < bundle.count && piece.window[axis].contains(index);
        if (folded) index = reach.low + wrap(index - reach.low, period);
        for (; inside && index <= reach.high; index += period) {
          const double offset = unit * piece.centre.offset_of(axis, index);
          double term = factors[axis].at(index);
          PSAMMOS_UNROLL
          for (int k = 0; k <= Degrees::top; ++k, term *= offset) sums[k] += term;
        }
        double* entry =
            axis == Y ? y_block_at(point / y_block, 0) + YOrder::place(point % y_block, member)
                      : (axis == X ? x : z) + point * point_stride + member;
        PSAMMOS_UNROLL
        for (int k = 0; k <= Degrees::top; ++k) {
          if (k <= degree) entry[k * width * (axis == Y ? y_block : 1)] = sums[k];
        }
      }
    }
    Machine::sync_team();
  }

  PSAMMOS_LANE_FUNCTION double x_at(int point, int power, int member) const {
    return x[point * point_stride + power * width + member];
  }
  PSAMMOS_LANE_FUNCTION double z_at(int point, int power, int member) const {
    return z[point * point_stride + power * width + member];
  }
  PSAMMOS_LANE_FUNCTION double* y_block_at(int block, int power) const {
    return y + (block * point_stride + power * width) * y_block;
  }

  double* x;
  double* y;
  double* z;
  int width;
  int point_stride;
};

/// A skew cell's cross factor along one lane's points, stepped by multiplication. Values for
/// points outside the bundle and its padding along y may be anything.
struct CrossWalk {
  CrossWalk() = default;

  /// Starts at x, `row` and `plane` of the frame. Padding along x and z repeats the last point.
  PSAMMOS_LANE_FUNCTION CrossWalk(const BundleWork& work, const Frame& frame, int x, int row,
                                  int plane, int y_step, int z_step) {
    const Bundle& bundle = frame.bundle;
    const CrossRates rates(work.levels[bundle.level].metric, work.pieces[bundle.first].exponent);
    const int u = smaller(x, bundle.extent[X] - 1) - bundle.extent[X] / 2;
    const int v = row - frame.lead - bundle.extent[Y] / 2;
    const int w = smaller(plane, bundle.extent[Z] - 1) - bundle.extent[Z] / 2;
    const double z_rate = rates.xz * u + rates.yz * v;
    value = std::exp(rates.xy * (u * v) + z_rate * w);
    along_y = std::exp(y_step * (rates.xy * u + rates.yz * w));
    along_z = std::exp(z_step * z_rate);
    twist = std::exp(y_step * z_step * rates.yz);
  }

  PSAMMOS_LANE_FUNCTION void step_along_z() {
    value *= along_z;
    along_y *= twist;
  }

  double value;
  double along_y;
  double along_z;
  double twist;
};

}  // namespace psammos::grid::detail::tuned
