// Moments of one bundle, with one member per lane. For each plane, y is contracted first, as a
// matrix product of the grid values with the members' y tables; x and z then cost little. On a
// GPU, each row of threads takes planes of its own.
#pragma once

#include "portable_tables.hpp"

namespace psammos::grid::detail {

template <bool Skew>
class PortableIntegrate {
 public:
  static constexpr const char* label = "psammos::grid::portable_integrate";
  static constexpr int width = row_width;
  /// Of a tile.
  static constexpr int most_columns = 8;
  /// How far past the end of a row the kernel reads. Where tiles can end with the row at little
  /// cost, they do, and the grids need no padded copy.
  static constexpr int overrun = on_gpu || Skew ? larger(pack_size, most_columns) - 1 : 0;

  KOKKOS_FUNCTION static int scratch_size(const BundleWork& work, int threads) {
    const int sum = work.group.extent_sum;
    const int side = smaller(int{max_extent}, sum / 2) + pack_size;
    const int terms = monomials_of(work.degree);
    return (sum + terms) * (work.degree + 1) * width + terms * threads * pack_size +
           (Skew ? CrossTables::size_for(sum) : 0) + (stages ? side * side : 0);
  }

  KOKKOS_FUNCTION PortableIntegrate(const Team& team, Scratch scratch, const BundleWork& work,
                                    const Bundle& bundle, const double* grids)
      : team_(team),
        work_(work),
        bundle_(bundle),
        grid_(work.padded_levels[bundle.level]),
        values_(overrun > 0 ? grids + grid_.start : work.original_grids[bundle.level]),
        first_x_(wrap(bundle.origin[X], grid_.points[X])),
        first_y_(wrap(bundle.origin[Y], grid_.points[Y])),
        member_(rank_in(team) % row_threads * pack_size),
        runs_(has_idle_adders && work.degree > 0 && folded_along_y(work, bundle) == 0),
        plane_sums_(team, scratch, monomials_of(work.degree) * rows()),
        moments_(team, scratch, monomials_of(work.degree) * (work.degree + 1)) {
    zero_together(team, plane_sums_.first - member_, scratch.next);
    prefetch_polynomials(work, bundle);
    const int point_stride = (work.degree + 1) * width;
    for (int axis = 0; axis < 3; ++axis) {
      tables_[axis] = {scratch.take(bundle.extent[axis] * point_stride), 1, width, point_stride};
    }
    fill_tables<Skew, 0>(team, work, bundle, tables_, scratch.next);
    if (Skew) {
      cross_ = CrossTables(team, scratch, work, bundle);
      staged_ = scratch.next;
    }
    synchronise(team);
  }

  KOKKOS_FUNCTION void run() const {
    if constexpr (on_gpu) {
      sum_planes(work_.degree);
    } else {
      with_degree(work_.degree,
                  [&](auto degree) PSAMMOS_INLINE_LAMBDA { this->sum_planes(degree); });
    }
  }

 private:
  /// A GPU team has no room for its planes, so each member applies the cross factor itself.
  static constexpr bool stages = Skew && !on_gpu;
  static constexpr bool crosses = Skew && on_gpu;

  template <class Degree>
  KOKKOS_FUNCTION void sum_planes(Degree degree) const {
    int plane = wrap(bundle_.origin[Z] + own_row(), grid_.points[Z]);
    for (int z = 0; z < bundle_.extent[Z]; z += rows()) {
      const double* values = values_ + plane * grid_.plane;
      if (stages) stage(values, z);
      if (z + own_row() < bundle_.extent[Z]) sum_plane(values, z + own_row());
      synchronise(team_);
      add_planes(degree, z);
      synchronise(team_);
      plane = wrap_forward(plane + rows(), grid_.points[Z]);
    }
    write_moments(degree);
  }

  /// Calls body(y, its row of the grid) for the bundle's rows, which start again at `first_row`
  /// where the grid ends.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_rows(const double* first_row, const Body& body) const {
    const std::ptrdiff_t stride = grid_.row;
    const double* row = first_row + first_y_ * stride;
    for (int y = 0, end = -first_y_; y < bundle_.extent[Y]; row = first_row) {
      end = smaller(end + grid_.points[Y], bundle_.extent[Y]);
      do {
        body(y, row);
        row += stride;
      } while (++y < end);
    }
  }

  /// Of threads.
  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return threads_in(team_) / row_threads; }
  KOKKOS_FORCEINLINE_FUNCTION int own_row() const { return rank_in(team_) / row_threads; }

  KOKKOS_FUNCTION int staged_row() const { return round_up(bundle_.extent[X], pack_size); }

  /// Multiplies a plane by the cross factor, once for all members.
  KOKKOS_FUNCTION void stage(const double* values, int z) const {
    const CrossTables cross = cross_;
    const std::ptrdiff_t to_row = staged_row();
    for (int x = 0; x < bundle_.extent[X]; x += pack_size) {
      double* to = staged_ + x;
      for_rows(values + wrap_forward(first_x_ + x, grid_.points[X]),
               [&](int y, const double* from) PSAMMOS_INLINE_LAMBDA {
                 prefetch(from + grid_.plane + pack_size - 1);
                 pack_at(to + y * to_row) = pack_at(from) * cross.at(x, y, z);
               });
    }
  }

  /// plane_sums_[term][row]
  KOKKOS_FUNCTION void sum_plane(const double* values, int z) const {
    const int degree = work_.degree;
    for (int power = 0, depth = 0; power <= degree; power += depth) {
      const int left = degree + 1 - power;
      if (has_idle_adders && runs_) {
        depth = left == 3 ? 3 : 2;
        with_fixed<2, 3>(depth, [&](auto fixed_depth) PSAMMOS_INLINE_LAMBDA {
          this->sum_powers<has_idle_adders>(fixed_depth, values, z, power);
        });
      } else {
        depth = even_part<tile_depth>(left);
        with_fixed<1, tile_depth>(depth, [&](auto fixed_depth) PSAMMOS_INLINE_LAMBDA {
          this->sum_powers<false>(fixed_depth, values, z, power);
        });
      }
    }
  }

  template <bool Runs, int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void sum_powers(Fixed<Depth> depth, const double* values, int z,
                                              int power) const {
    // The sums, their factors and a grid value fill the registers.
    constexpr int most =
        smaller(int{most_columns}, (vector_registers - Depth + int{Runs} - 1) / Depth);
    for (int x = 0, length = 0; x < bundle_.extent[X]; x += length) {
      const int column = wrap_forward(first_x_ + x, grid_.points[X]);
      const int left = bundle_.extent[X] - x;
      length = even_part<most>(overrun > 0 ? left : smaller(left, grid_.points[X] - column));
      const double* corner = stages ? staged_ + x : values + column;
      with_fixed<1, most>(length, [&](auto fixed_length) PSAMMOS_INLINE_LAMBDA {
        this->sum_tile<Runs>(fixed_length, depth, corner, x, z, power);
      });
    }
  }

  /// Length columns, and Depth powers of y from `power` on. If it Runs, the second is a running
  /// sum.
  template <bool Runs, int Length, int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void sum_tile(Fixed<Length>, Fixed<Depth>, const double* corner,
                                            int x, int z, int power) const {
    constexpr Fixed<Length - 1> last_column;
    constexpr Fixed<Depth - 1> last_power;
    const int degree = work_.degree;
    const int point_stride = tables_[Y].block_stride;
    Pack sums[Depth][Length] = {};
    const double* factors = tables_[Y].at(member_, power, 0);
    // The rows lie too far apart for a CPU to look ahead: ask for their next line, or next plane.
    const std::int64_t ahead = x + line_size < bundle_.extent[X]
                                   ? Length - 1 + line_size
                                   : grid_.plane + line_size - bundle_.extent[X];
    const auto add_row = [&](int y, const double* row) PSAMMOS_INLINE_LAMBDA {
      if (!stages) prefetch(row + ahead);
      Pack powers[Depth];
      for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
        if (Runs && j == 1) return;
        powers[j] = in_register(pack_at(factors + j * width));
        if (crosses) powers[j] *= cross_.yz(y, z);
      });
      for_up_to(last_column, [&](int c) PSAMMOS_INLINE_LAMBDA {
        const double value = crosses ? row[c] * cross_.xy(x + c, y) : row[c];
        if constexpr (Runs) sums[1][c] += sums[0][c];
        for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
          if (!Runs || j != 1) sums[j][c] += value * powers[j];
        });
      });
      factors += point_stride;
    };
    if constexpr (stages) {
      const std::ptrdiff_t stride = staged_row();
      for (int y = 0, end = bundle_.extent[Y]; y < end; ++y) add_row(y, corner + y * stride);
    } else {
      for_rows(corner, add_row);
    }
    for_up_to(last_column, [&](int c) PSAMMOS_INLINE_LAMBDA {
      for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
        if (crosses) sums[j][c] *= cross_.xz(x + c, z);
      });
    });
    const double* x_factors = tables_[X].at(member_, 0, x);
    for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
      const int rest = degree - power - j;
      const int first = monomials_of(degree) - monomials_of(rest);
      for (int i = 0; i <= rest; ++i) {
        Pack sum{};
        for_up_to(last_column, [&](int c) PSAMMOS_INLINE_LAMBDA {
          sum += sums[j][c] * pack_at(x_factors + c * point_stride + i * width);
        });
        plane_sums_[(first + i) * rows() + own_row()] += sum;
      }
    });
  }

  /// moments_[term][power of z]. Leaves zeros for the next planes.
  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void add_planes(Degree degree, int z) const {
    const int planes = on_gpu ? smaller(rows(), bundle_.extent[Z] - z) : 1;
    const double* factors = tables_[Z].at(member_, 0, z);
    for_own_terms(team_, degree, [&](int term, auto i, auto j) PSAMMOS_INLINE_LAMBDA {
      for_up_to(degree - i - j, [&](int k) PSAMMOS_INLINE_LAMBDA {
        Pack sum = moments_[term * (degree + 1) + k];
        for (int p = 0; p < planes; ++p)
          sum += plane_sums_[term * rows() + p] * pack_at(factors + (p * (degree + 1) + k) * width);
        moments_[term * (degree + 1) + k] = sum;
      });
      for (int p = 0; p < planes; ++p) plane_sums_[term * rows() + p] = Pack{};
    });
  }

  /// Moves the origin of a moment from the last row to the centre. `below` has one power of y less.
  KOKKOS_FUNCTION double from_running_sum(const Piece& piece, double sum, double below) const {
    const double last_row = piece.centre.offset_of(Y, bundle_.origin[Y] + bundle_.extent[Y] - 1);
    return work_.levels[bundle_.level].unit[Y] * (last_row * below - sum);
  }

  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void write_moments(Degree degree) const {
    for (int lane = 0; lane < pack_size && member_ + lane < bundle_.count; ++lane) {
      const Piece& piece = work_.pieces[bundle_.first + member_ + lane];
      double* out = work_.polynomial_of(piece);
      for_own_terms(team_, degree, [&](int term, auto i, auto j) PSAMMOS_INLINE_LAMBDA {
        for_up_to(degree - i - j, [&](int k) PSAMMOS_INLINE_LAMBDA {
          const auto kept = [&](int of) PSAMMOS_INLINE_LAMBDA {
            return moments_.first[(of * (degree + 1) + k) * width + lane];
          };
          const double sum =
              has_idle_adders && runs_ && j % 2 != 0
                  ? from_running_sum(piece, kept(term), kept(term - (degree + 2 - j)))
                  : kept(term);
          double& moment = out[monomial_index(i, j, k)];
          if (piece.has_siblings) {
            Kokkos::atomic_add(&moment, sum);
          } else {
            moment = sum;
          }
        });
      });
    }
  }

  const Team& team_;
  const BundleWork& work_;
  Bundle bundle_;
  PaddedLevel grid_;
  const double* values_;
  /// The bundle's origin, wrapped.
  int first_x_;
  int first_y_;
  int member_;
  /// Whether odd powers of y add up the running sums of the power below, which weighs each row by
  /// its distance from the last.
  bool runs_;
  RowPacks plane_sums_;
  RowPacks moments_;
  Triple<AxisTable> tables_{};
  CrossTables cross_;
  double* staged_ = nullptr;
};

}  // namespace psammos::grid::detail
