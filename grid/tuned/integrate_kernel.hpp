// Moments of one bundle per team. The sum over y is a matrix product: grid values (x and z by y)
// times a y table (y by members), once per power of y. The sums over z and x follow in registers.
#pragma once

#include "tables.hpp"

namespace psammos::grid::detail::tuned {

struct IntegrateYOrder {
  static constexpr int block = interleave;
  PSAMMOS_LANE_FUNCTION static int place(int row, int member) { return member * block + row; }
};

/// Stack is the number of matrix tiles, one above the other in z, that share each table operand.
template <class Machine, class Degrees, int Stack, int ResidentTeams, bool Skew>
struct IntegrateKernel {
  using Tile = MatrixTile<Machine::lanes>;
  using TeamTables = Tables<Machine, Degrees, IntegrateYOrder>;

  static constexpr const char* label = "psammos::grid::tuned_integrate";
  static constexpr int threads = team_groups * Machine::lanes;
  static constexpr int resident_teams = ResidentTeams;
  static constexpr int planes = Stack * tile_z;
  static constexpr int padding = TeamTables::padding(planes);

  BundleWork work;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const Frame frame(work, Machine::team());
    TeamTables tables;
    tables.template fill<Skew>(work, frame, planes);
    const int strips = divide_up(frame.bundle.extent[X], int{tile_x});
    for (int job = Machine::thread() / Machine::lanes; job < strips * Degrees::passes(work);
         job += team_groups) {
      const int x = (Degrees::exact ? job : job % strips) * tile_x;
      const int power = Degrees::exact ? 0 : job / strips * Degrees::powers;
      Columns columns = {};
      sum_strip(frame, tables, x, power, columns);
      write_moments(frame, tables, x, power, columns);
    }
  }

 private:
  static constexpr int powers = Degrees::powers;
  static constexpr int top = Degrees::top;
  /// A lane's grid values for one step in y are this many planes apart.
  static constexpr int plane_step = tile_z / Tile::a_count;
  static constexpr int operands = Stack * Tile::a_count;

  /// [the lane's two (x, member)][power of y][power of z]
  using Columns = double[2][powers][top + 1];
  using Sums = double[Stack][powers][4];

  /// Reads one step ahead of the arithmetic, across the ends of the stacks too.
  struct Reader {
    PSAMMOS_LANE_FUNCTION Reader(const Frame& frame, int x) : plane(frame.first_plane()) {
      const int row = Tile::a_row(Machine::lane(), 0);
      column = frame.column(x + row % tile_x, Tile::inner(Machine::lane())) +
               row / tile_x * frame.grid.plane;
      next = column + plane * frame.grid.plane;
      load(frame);
    }

    PSAMMOS_LANE_FUNCTION void advance(const Frame& frame, bool to_next_stack) {
      next += frame.grid.row;
      if (to_next_stack) {
        plane = frame.plane_after(plane, planes);
        next = column + plane * frame.grid.plane;
      }
      load(frame);
    }

    PSAMMOS_LANE_FUNCTION void load(const Frame& frame) {
      PSAMMOS_UNROLL
      for (int i = 0; i < operands; ++i) {
        ahead[i] = Machine::load_read_only(next + i * plane_step * frame.grid.plane);
      }
    }

    int plane;
    const double* column;
    const double* next;
    double ahead[operands];
  };

  PSAMMOS_LANE_FUNCTION void sum_strip(const Frame& frame, const TeamTables& tables, int x,
                                       int power, Columns& columns) const {
    const int lane = Machine::lane();
    const int rest = Degrees::degree(work) - power;
    const int steps = divide_up(frame.rows(), int{interleave});
    const int first_row = Tile::a_row(lane, 0);
    // A narrow table is read again by the spare columns, whose sums are dropped.
    const int place =
        IntegrateYOrder::place(Tile::inner(lane), Tile::b_column(lane) % tables.width);
    Reader reader(frame, x);
    CrossWalk walk;
    if (Skew) {
      walk = CrossWalk(work, frame, x + first_row % tile_x, Tile::inner(lane), first_row / tile_x,
                       interleave, plane_step);
    }
    for (int z = 0; z < frame.bundle.extent[Z]; z += planes) {
      double cross[operands];
      double cross_ratio[operands];
      if (Skew) {
        PSAMMOS_UNROLL
        for (int i = 0; i < operands; ++i) {
          cross[i] = walk.value;
          cross_ratio[i] = walk.along_y;
          const int next_plane = z + first_row / tile_x + (i + 1) * plane_step;
          if (next_plane < frame.bundle.extent[Z]) walk.step_along_z();
        }
      }
      Sums sums = {};
      for (int step = 0; step < steps; ++step) {
        double values[Stack][Tile::a_count];
        PSAMMOS_UNROLL
        for (int i = 0; i < operands; ++i) {
          values[i / Tile::a_count][i % Tile::a_count] =
              Skew ? reader.ahead[i] * cross[i] : reader.ahead[i];
          if (Skew) cross[i] *= cross_ratio[i];
        }
        reader.advance(frame, step + 1 == steps);
        PSAMMOS_UNROLL
        for (int j = 0; j < powers; ++j) {
          if (j > rest) continue;
          const double factor = tables.y_block_at(step, power + j)[place];
          PSAMMOS_UNROLL
          for (int s = 0; s < Stack; ++s) Machine::multiply_add(sums[s][j], values[s], factor);
        }
      }
      add_stack(tables, z, rest, sums, columns);
    }
  }

  PSAMMOS_LANE_FUNCTION static void add_stack(const TeamTables& tables, int z, int rest,
                                              const Sums& sums, Columns& columns) {
    PSAMMOS_UNROLL
    for (int k = 0; k <= top; ++k) {
      if (k > rest) continue;
      PSAMMOS_UNROLL
      for (int i = 0; i < 4 * Stack; ++i) {
        const int s = i / 4;
        const int e = i % 4;
        const int member = Tile::c_column(Machine::lane(), e) & (tables.width - 1);
        const double factor = tables.z_at(z + s * tile_z + e / 2, k, member);
        PSAMMOS_UNROLL
        for (int j = 0; j < powers; ++j) {
          if (j + k <= top) columns[e % 2][j][k] += sums[s][j][e] * factor;
        }
      }
    }
  }

  PSAMMOS_LANE_FUNCTION void write_moments(const Frame& frame, const TeamTables& tables, int x,
                                           int power, const Columns& columns) const {
    const int lane = Machine::lane();
    const int rest = Degrees::degree(work) - power;
    PSAMMOS_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int column = Tile::c_column(lane, e);
      const int member = smaller(column, frame.bundle.count - 1);
      const bool writes = column == member && lane < Tile::column_period;
      double* moments = work.polynomial_of(work.pieces[frame.bundle.first + member]);
      for (int i = 0; i <= rest; ++i) {
        const double factor = tables.x_at(x + Tile::c_row(lane, e), i, member);
        PSAMMOS_UNROLL
        for (int j = 0; j < powers; ++j) {
          PSAMMOS_UNROLL
          for (int k = 0; k <= top; ++k) {
            if (j + k > top || i + j + k > rest) continue;
            const double sum = sum_down_column<Machine>(columns[e][j][k] * factor);
            if (writes) Machine::atomic_add(moments + monomial_index(i, power + j, k), sum);
          }
        }
      }
    }
  }
};

}  // namespace psammos::grid::detail::tuned
