// Moments of one bundle, with one member per lane. For each plane, y is contracted first, as a
// matrix product of the grid values with the members' y tables; x and z then cost little.
#pragma once

#include "portable_tables.hpp"

namespace psammos::grid::detail {

template <bool Skew>
class PortableIntegrate {
 public:
  static constexpr const char* label = "psammos::grid::portable_integrate";
  static constexpr int width = on_gpu ? 8 : pack_size;

  KOKKOS_FUNCTION static int scratch_size(const BundleWork& work) {
    const int sum = work.group.extent_sum;
    const int side = smaller(int{max_extent}, sum / 2) + pack_size;
    const int staging = CrossTables::size_for(sum) + side * side;
    return sum * (work.degree + 1) * width + (Skew ? staging : 0) +
           ThreadPacks::size_for(monomials_of(work.degree) + monomials_up_to(work.degree));
  }

  KOKKOS_FUNCTION PortableIntegrate(const Team& team, Scratch scratch, const BundleWork& work,
                                    const Bundle& bundle, const double* grids)
      : team_(team),
        work_(work),
        bundle_(bundle),
        grid_(work.padded_levels[bundle.level]),
        values_(grids + grid_.start +
                std::int64_t{wrap(bundle.origin[Y], grid_.points[Y])} * grid_.row),
        first_x_(wrap(bundle.origin[X], grid_.points[X])),
        member_(rank_in(team) % member_threads * pack_size),
        plane_sums_(team, scratch, monomials_of(work.degree)),
        moments_(team, scratch, monomials_up_to(work.degree)) {
    const int point_stride = (work.degree + 1) * width;
    for (int axis = 0; axis < 3; ++axis) {
      tables_[axis] = {scratch.take(bundle.extent[axis] * point_stride), 1, width, point_stride};
    }
    fill_tables<Skew>(team, work, bundle, tables_, scratch.next);
    if (Skew) {
      cross_ = CrossTables(team, scratch, work, bundle);
      staged_ = scratch.next;
    }
    synchronise(team);
  }

  KOKKOS_FUNCTION void run() const {
    for (int m = 0; m < monomials_up_to(work_.degree); ++m) moments_[m] = Pack{};
    int plane = wrap(bundle_.origin[Z], grid_.points[Z]);
    for (int z = 0; z < bundle_.extent[Z]; ++z, plane = wrap_forward(plane + 1, grid_.points[Z])) {
      const double* values = values_ + plane * grid_.plane;
      if (Skew) stage(values, z);
      sum_plane(values);
      add_plane(z);
    }
    write_moments();
  }

 private:
  // On a GPU several threads share a member, each with some of the columns.
  static constexpr int member_threads = width / pack_size;
  static constexpr int column_threads = team_threads / member_threads;

  KOKKOS_FUNCTION int staged_row() const { return round_up(bundle_.extent[X], pack_size); }

  /// Multiplies a plane by the cross factor, once for all members.
  KOKKOS_FUNCTION void stage(const double* values, int z) const {
    synchronise(team_);
    const CrossTables cross = cross_;
    const int rows = bundle_.extent[Y];
    const int from_row = grid_.row;
    const int to_row = staged_row();
    for (int x = rank_in(team_) * pack_size; x < bundle_.extent[X]; x += team_threads * pack_size) {
      const double* from = values + wrap_forward(first_x_ + x, grid_.points[X]);
      double* to = staged_ + x;
      for (int y = 0; y < rows; ++y, from += from_row, to += to_row) {
        pack_at(to) = pack_at(from) * cross.at(x, y, z);
      }
    }
    synchronise(team_);
  }

  /// plane_sums_[power of y][power of x], packed
  KOKKOS_FUNCTION void sum_plane(const double* values) const {
    const int degree = work_.degree;
    for (int m = 0; m < monomials_of(degree); ++m) plane_sums_[m] = Pack{};
    const int columns = bundle_.extent[X];
    const int share = divide_up(columns, column_threads);
    const int first = rank_in(team_) / member_threads * share;
    const int end = smaller(first + share, columns);
    for (int x = first, length = 0; x < end; x += length) {
      length = even_part<tile_length>(end - x);
      const double* corner =
          Skew ? staged_ + x : values + wrap_forward(first_x_ + x, grid_.points[X]);
      for (int power = 0, depth = 0; power <= degree; power += depth) {
        depth = even_part<tile_depth>(degree + 1 - power);
        with_fixed<1, tile_length>(length, [&](auto fixed_length) PSAMMOS_INLINE_LAMBDA {
          with_fixed<1, tile_depth>(depth, [&](auto fixed_depth) PSAMMOS_INLINE_LAMBDA {
            this->sum_tile(fixed_length, fixed_depth, corner, x, power);
          });
        });
      }
    }
  }

  /// Length columns, and Depth powers of y from `power` on.
  template <int Length, int Depth>
  KOKKOS_FORCEINLINE_FUNCTION void sum_tile(Fixed<Length>, Fixed<Depth>, const double* row, int x,
                                            int power) const {
    constexpr Fixed<Length - 1> last_column;
    constexpr Fixed<Depth - 1> last_power;
    const int degree = work_.degree;
    const int row_stride = Skew ? staged_row() : grid_.row;
    const int point_stride = tables_[Y].point_stride;
    Pack sums[Depth][Length] = {};
    const double* factors = tables_[Y].at(member_, power, 0);
    for (int y = bundle_.extent[Y]; y > 0; --y, row += row_stride, factors += point_stride) {
      for_up_to(last_column, [&](int c) PSAMMOS_INLINE_LAMBDA {
        for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
          sums[j][c] += row[c] * pack_at(factors + j * width);
        });
      });
    }
    const double* x_factors = tables_[X].at(member_, 0, x);
    for_up_to(last_power, [&](int j) PSAMMOS_INLINE_LAMBDA {
      const int rest = degree - power - j;
      const int first = monomials_of(degree) - monomials_of(rest);
      for (int i = 0; i <= rest; ++i) {
        Pack sum{};
        for_up_to(last_column, [&](int c) PSAMMOS_INLINE_LAMBDA {
          sum += sums[j][c] * pack_at(x_factors + c * point_stride + i * width);
        });
        plane_sums_[first + i] += sum;
      }
    });
  }

  /// moments_[power of y][power of x][power of z], packed
  KOKKOS_FUNCTION void add_plane(int z) const {
    const int degree = work_.degree;
    const double* factors = tables_[Z].at(member_, 0, z);
    for (int j = 0, from = 0, to = 0; j <= degree; ++j) {
      for (int i = 0; i + j <= degree; ++i, ++from) {
        const Pack sum = plane_sums_[from];
        for (int k = 0; i + j + k <= degree; ++k, ++to) {
          moments_[to] += sum * pack_at(factors + k * width);
        }
      }
    }
  }

  KOKKOS_FUNCTION void write_moments() const {
    const int degree = work_.degree;
    for (int lane = 0; lane < pack_size && member_ + lane < bundle_.count; ++lane) {
      const Piece& piece = work_.pieces[bundle_.first + member_ + lane];
      const bool shared = column_threads > 1 || piece.has_siblings;
      double* out = work_.polynomial_of(piece);
      const double* from = moments_.first + lane;
      for (int j = 0; j <= degree; ++j) {
        for (int i = 0; i + j <= degree; ++i) {
          for (int k = 0; i + j + k <= degree; ++k, from += ThreadPacks::stride) {
            double& moment = out[monomial_index(i, j, k)];
            if (shared) {
              Kokkos::atomic_add(&moment, *from);
            } else {
              moment = *from;
            }
          }
        }
      }
    }
  }

  const Team& team_;
  const BundleWork& work_;
  Bundle bundle_;
  PaddedLevel grid_;
  /// At the bundle's first row, in plane and column 0.
  const double* values_;
  int first_x_;
  int member_;
  ThreadPacks plane_sums_;
  ThreadPacks moments_;
  Triple<AxisTable> tables_{};
  CrossTables cross_;
  double* staged_ = nullptr;
};

}  // namespace psammos::grid::detail
