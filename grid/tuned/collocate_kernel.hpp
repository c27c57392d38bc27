// The density of one bundle per team. The polynomials are evaluated along x and z in registers.
// The sum over members is a matrix product: those values (x and z by members) times a y table
// (members by y), once per power of y. Its result is added to the grid atomically.
#pragma once

#include "tables.hpp"

namespace psammos::grid::detail::tuned {

/// Neighbouring columns of a tile are half a tile apart in y. One atomic instruction then covers
/// whole sectors of memory, because a lane holds two neighbouring columns.
template <class Tile>
struct CollocateYOrder {
  static constexpr int block = Tile::columns;

  PSAMMOS_LANE_FUNCTION static int row_of(int column) {
    return column / 2 + block / 2 * (column % 2);
  }

  PSAMMOS_LANE_FUNCTION static int place(int row, int member) {
    const int column = 2 * (row % (block / 2)) + row / (block / 2);
    return (member / Tile::depth * block + column) * Tile::depth + member % Tile::depth;
  }
};

/// A job sums `Quartets` times four members.
template <class Machine, class Degrees, int Quartets, int ResidentTeams, bool Skew>
struct CollocateKernel {
  using Tile = MatrixTile<Machine::lanes>;
  using YOrder = CollocateYOrder<Tile>;
  using TeamTables = Tables<Machine, Degrees, YOrder>;

  static constexpr const char* label = "psammos::grid::tuned_collocate";
  static constexpr int threads = team_groups * Machine::lanes;
  static constexpr int resident_teams = ResidentTeams;
  static constexpr int padding = TeamTables::padding(tile_z);

  BundleWork work;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const Frame frame(work, Machine::team());
    TeamTables tables;
    tables.template fill<Skew>(work, frame, tile_z);
    const int strips = divide_up(frame.bundle.extent[X], int{tile_x});
    const int tiles = divide_up(frame.rows(), int{Tile::columns});
    const int bands = divide_up(tiles, int{most_tiles});
    const int band_tiles = divide_up(tiles, bands);
    const int batches = divide_up(frame.bundle.count, Quartets * Tile::depth);
    for (int index = Machine::thread() / Machine::lanes;
         index < strips * bands * batches * Degrees::passes(work); index += team_groups) {
      const int first_tile = index / strips % bands * band_tiles;
      const int part = index / strips / bands;
      const Job job{index % strips * tile_x, first_tile, smaller(band_tiles, tiles - first_tile),
                    part % batches * Quartets, Degrees::exact ? 0 : part / batches * powers};
      Weights weights = {};
      Interval planes[Quartets];
      evaluate_along_x(frame, tables, job, weights, planes);
      add_planes(frame, tables, job, weights, planes);
    }
  }

 private:
  static constexpr int powers = Degrees::powers;
  static constexpr int top = Degrees::top;
  static constexpr int most_tiles = 32 / Tile::columns;

  struct Job {
    int x;
    int first_tile;
    int tiles;
    int first_quartet;
    int power;
  };

  /// [quartet][power of y][power of z], for the lane's x and its member of the quartet
  using Weights = double[Quartets][powers][top + 1];
  using Sums = double[most_tiles][4];

  PSAMMOS_LANE_FUNCTION static int member_of(const Job& job, int quartet) {
    return (job.first_quartet + quartet) * Tile::depth + Tile::inner(Machine::lane());
  }

  /// Also finds the planes in which each quartet has anything to add to this strip.
  PSAMMOS_LANE_FUNCTION void evaluate_along_x(const Frame& frame, const TeamTables& tables,
                                              const Job& job, Weights& weights,
                                              Interval (&planes)[Quartets]) const {
    const Bundle& bundle = frame.bundle;
    const int rest = Degrees::degree(work) - job.power;
    const int x = job.x + Tile::a_row(Machine::lane(), 0) % tile_x;
    PSAMMOS_UNROLL
    for (int q = 0; q < Quartets; ++q) {
      const int member = member_of(job, q);
      planes[q] = {max_extent, -1};
      if (member < bundle.count) {
        const Piece& piece = work.pieces[bundle.first + member];
        if (piece.window[X].meets(bundle.origin[X] + job.x, tile_x)) {
          planes[q] = piece.window[Z].shifted(-bundle.origin[Z]);
        }
        const double* coefficients = work.polynomial_of(piece);
        const auto add_power = [&](int i) PSAMMOS_INLINE_LAMBDA {
          const double factor = tables.x_at(x, i, member);
          PSAMMOS_UNROLL
          for (int j = 0; j < powers; ++j) {
            PSAMMOS_UNROLL
            for (int k = 0; k <= top; ++k) {
              if (j + k > top || i + j + k > rest) continue;
              weights[q][j][k] += factor * Machine::load_read_only(
                                               coefficients + monomial_index(i, job.power + j, k));
            }
          }
        };
        if constexpr (Degrees::exact) {
          for_up_to(Fixed<top>{}, add_power);
        } else {
          for_up_to(rest, add_power);
        }
      }
      PSAMMOS_UNROLL
      for (int bit = 1; bit < Tile::depth; bit *= 2) {
        const int mask = Tile::lane_of(bit, 0);
        planes[q] = planes[q].joined({Machine::shuffle_xor(planes[q].low, mask),
                                      Machine::shuffle_xor(planes[q].high, mask)});
      }
    }
  }

  PSAMMOS_LANE_FUNCTION void add_planes(const Frame& frame, const TeamTables& tables,
                                        const Job& job, const Weights& weights,
                                        const Interval (&planes)[Quartets]) const {
    const int lane = Machine::lane();
    Interval covered = planes[0];
    PSAMMOS_UNROLL
    for (int q = 1; q < Quartets; ++q) covered = covered.joined(planes[q]);
    const int first_z = covered.low - covered.low % tile_z;

    double* columns[2];
    CrossWalk walks[2];
    PSAMMOS_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int x = job.x + Tile::c_row(lane, e);
      const int row = job.first_tile * Tile::columns + YOrder::row_of(Tile::c_column(lane, e));
      columns[e] = frame.column(x, row);
      if (Skew) walks[e] = CrossWalk(work, frame, x, row, first_z, Tile::columns, 1);
    }
    const int tile_stride = Tile::columns / interleave * frame.grid.row;
    int plane = frame.plane_after(frame.first_plane(), first_z);
    for (int z = first_z; z <= covered.high; z += tile_z) {
      Sums sums = {};
      PSAMMOS_UNROLL
      for (int q = 0; q < Quartets; ++q) {
        if (planes[q].meets(z, tile_z))
          add_quartet(tables, job, member_of(job, q), z, weights[q], sums);
      }
      PSAMMOS_UNROLL
      for (int e = 0; e < 4; ++e) {
        double* column = columns[e % 2] + (plane + e / 2) * frame.grid.plane;
        CrossWalk& walk = walks[e % 2];
        double cross = Skew ? walk.value : 1;
        PSAMMOS_UNROLL
        for (int t = 0; t < most_tiles; ++t) {
          // Sums are exactly zero in the padding, where the cross factor need not be finite.
          if (sums[t][e] != 0) Machine::atomic_add(column + t * tile_stride, sums[t][e] * cross);
          if (Skew) cross *= walk.along_y;
        }
        if (Skew) walk.step_along_z();
      }
      plane = frame.plane_after(plane, tile_z);
    }
  }

  PSAMMOS_LANE_FUNCTION void add_quartet(const TeamTables& tables, const Job& job, int member,
                                         int z, const double (&weights)[powers][top + 1],
                                         Sums& sums) const {
    const int lane = Machine::lane();
    const int rest = Degrees::degree(work) - job.power;
    double values[powers][Tile::a_count] = {};
    PSAMMOS_UNROLL
    for (int k = 0; k <= top; ++k) {
      if (k > rest) continue;
      PSAMMOS_UNROLL
      for (int e = 0; e < Tile::a_count; ++e) {
        const double factor = tables.z_at(z + Tile::a_row(lane, e) / tile_x, k, member);
        PSAMMOS_UNROLL
        for (int j = 0; j < powers; ++j) {
          if (j + k <= top) values[j][e] += weights[j][k] * factor;
        }
      }
    }
    const int place = YOrder::place(YOrder::row_of(Tile::b_column(lane)), member);
    PSAMMOS_UNROLL
    for (int j = 0; j < powers; ++j) {
      if (j > rest) continue;
      PSAMMOS_UNROLL
      for (int t = 0; t < most_tiles; ++t) {
        if (t >= job.tiles) continue;
        Machine::multiply_add(sums[t], values[j],
                              tables.y_block_at(job.first_tile + t, job.power + j)[place]);
      }
    }
  }
};

}  // namespace psammos::grid::detail::tuned
