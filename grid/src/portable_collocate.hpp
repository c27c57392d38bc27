// The density of one bundle, with one x per lane. The polynomials are evaluated along x, then z;
// the sum over members and powers of y is a matrix product with the y tables. Members that miss a
// strip of the box are left out of it, which is why these bundles can be wide.
#pragma once

#include "portable_tables.hpp"

namespace psammos::grid::detail {

constexpr int portable_collocate_width(int pair_degree) {
  return on_gpu || pair_degree > 4 ? 8 : pair_degree > 1 ? 16 : 32;
}

template <bool Skew>
class PortableCollocate {
  static constexpr int most_members = portable_collocate_width(0);
  static constexpr int most_terms = 192;
  static_assert(most_terms >= portable_collocate_width(1) * (1 + max_extra_degree + 1) &&
                most_terms >= portable_collocate_width(4) * (4 + max_extra_degree + 1) &&
                most_terms >= portable_collocate_width(max_pair_degree) * (max_degree + 1));

 public:
  static constexpr const char* label = "psammos::grid::portable_collocate";

  KOKKOS_FUNCTION static int scratch_size(const BundleWork& work) {
    const int sum = work.group.extent_sum;
    const int terms = work.group.width * (work.degree + 1);
    return (sum + pack_size + tile_depth) * terms + 3 * pack_size +
           ThreadPacks::size_for(work.group.width * monomials_of(work.degree) +
                                 terms * tile_depth) +
           (Skew ? CrossTables::size_for(sum) : 0);
  }

  KOKKOS_FUNCTION PortableCollocate(const Team& team, Scratch scratch, const BundleWork& work,
                                    const Bundle& bundle, double* grids)
      : team_(team),
        work_(work),
        bundle_(bundle),
        grid_(work.padded_levels[bundle.level]),
        values_(grids + grid_.start),
        weights_(team, scratch, bundle.count * monomials_of(work.degree)),
        terms_(team, scratch, bundle.count * (work.degree + 1) * tile_depth) {
    const Index3 multiple{pack_size, 1, tile_depth};
    for (int axis = 0; axis < 3; ++axis) {
      const int points = round_up(bundle.extent[axis], multiple[axis]);
      const int member_stride = (work.degree + 1) * points;
      tables_[axis] = {scratch.take(bundle.count * member_stride), member_stride, points, 1};
      first_[axis] = wrap(bundle.origin[axis], grid_.points[axis]);
    }
    fill_tables<Skew>(team, work, bundle, tables_, scratch.next);
    if (Skew) cross_ = CrossTables(team, scratch, work, bundle);
    synchronise(team);
  }

  KOKKOS_FUNCTION void run() const {
    for (int x = rank_in(team_) * pack_size; x < bundle_.extent[X]; x += team_threads * pack_size) {
      Strip strip;
      evaluate_along_x(x, strip);
      for (int z = 0; z < bundle_.extent[Z]; z += tile_depth) add_planes(strip, x, z);
    }
  }

 private:
  /// The members that meet one pack of x, with their windows counted from the bundle's origin.
  struct Strip {
    struct Member {
      int index;
      Interval y;
      Interval z;
    };
    Member members[most_members];
    int count = 0;
  };

  /// Where the y table of each term starts.
  struct TermRows {
    int start[most_terms];
    int count = 0;
  };

  /// weights_[member of the strip][power of y][power of z], packed
  KOKKOS_FUNCTION void evaluate_along_x(int x, Strip& strip) const {
    const int degree = work_.degree;
    for (int member = 0, to = 0; member < bundle_.count; ++member) {
      const Piece& piece = work_.pieces[bundle_.first + member];
      // The threads of a GPU team all take every member, which keeps them in step.
      if (!on_gpu && !piece.window[X].meets(bundle_.origin[X] + x, pack_size)) continue;
      strip.members[strip.count++] = {member, piece.window[Y].shifted(-bundle_.origin[Y]),
                                      piece.window[Z].shifted(-bundle_.origin[Z])};
      const double* coefficients = work_.polynomial_of(piece);
      const double* factors = tables_[X].at(member, 0, x);
      for (int j = 0; j <= degree; ++j) {
        for (int k = 0; j + k <= degree; ++k, ++to) {
          Pack sum{};
          for (int i = 0, m = monomial_index(0, j, k); i + j + k <= degree; ++i) {
            sum += coefficients[m] * pack_at(factors + i * tables_[X].power_stride);
            m += monomials_of(i + j + k);
          }
          weights_[to] = sum;
        }
      }
    }
  }

  /// terms_[term][plane], for the members that meet these planes. Returns the rows that they cover.
  KOKKOS_FUNCTION Interval evaluate_along_z(const Strip& strip, int z, TermRows& rows) const {
    const int degree = work_.degree;
    const int power_stride = tables_[Z].power_stride;
    Interval covered{max_extent, -1};
    int count = 0;
    for (int m = 0; m < strip.count; ++m) {
      const auto& member = strip.members[m];
      if (!member.z.meets(z, tile_depth)) continue;
      covered = covered.joined(member.y);
      const double* first_factors = tables_[Z].at(member.index, 0, z);
      for (int j = 0, from = m * monomials_of(degree); j <= degree; ++j, ++count) {
        Pack sums[tile_depth] = {};
        const double* factors = first_factors;
        for (int k = j; k <= degree; ++k, ++from, factors += power_stride) {
          for_up_to(last_plane(),
                    [&](int p) PSAMMOS_INLINE_LAMBDA { sums[p] += weights_[from] * factors[p]; });
        }
        for_up_to(last_plane(),
                  [&](int p) PSAMMOS_INLINE_LAMBDA { terms_[count * tile_depth + p] = sums[p]; });
        rows.start[count] = member.index * tables_[Y].member_stride + j * tables_[Y].power_stride;
      }
    }
    rows.count = count;
    return covered;
  }

  KOKKOS_FUNCTION void add_planes(const Strip& strip, int x, int z) const {
    TermRows rows;
    const Interval covered = evaluate_along_z(strip, z, rows);
    double* corner = values_ + wrap_forward(first_[Z] + z, grid_.points[Z]) * grid_.plane +
                     wrap_forward(first_[X] + x, grid_.points[X]);
    for (int y = covered.low, length = 0; y <= covered.high; y += length) {
      length = even_part<tile_length>(covered.high + 1 - y);
      with_fixed<1, tile_length>(length, [&](auto fixed_length) PSAMMOS_INLINE_LAMBDA {
        this->add_tile(fixed_length, rows, corner, {x, y, z});
      });
    }
  }

  template <int Length>
  KOKKOS_FORCEINLINE_FUNCTION void add_tile(Fixed<Length>, const TermRows& rows, double* corner,
                                            const Index3& at) const {
    constexpr Fixed<Length - 1> last_row;
    Pack sums[tile_depth][Length] = {};
    const double* table = tables_[Y].values + at[Y];
    for (int t = 0; t < rows.count; ++t) {
      const double* factors = table + rows.start[t];
      for_up_to(last_row, [&](int r) PSAMMOS_INLINE_LAMBDA {
        for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
          sums[p][r] += terms_[t * tile_depth + p] * factors[r];
        });
      });
    }
    const std::int64_t row_stride = grid_.row;
    const std::int64_t plane_stride = grid_.plane;
    const int planes = bundle_.extent[Z] - at[Z];
    const CrossTables cross = cross_;
    corner += wrap_forward(first_[Y] + at[Y], grid_.points[Y]) * row_stride;
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
      if (p >= planes) return;
      for_up_to(last_row, [&](int r) PSAMMOS_INLINE_LAMBDA {
        add_to(corner + p * plane_stride + r * row_stride,
               Skew ? sums[p][r] * cross.at(at[X], at[Y] + r, at[Z] + p) : sums[p][r]);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_to(double* points, Pack value) {
#if PSAMMOS_ON_GPU
    if (value != 0) Kokkos::atomic_add(points, value);
#else
    pack_at(points) += value;
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static Fixed<tile_depth - 1> last_plane() { return {}; }

  const Team& team_;
  const BundleWork& work_;
  Bundle bundle_;
  PaddedLevel grid_;
  double* values_;
  /// The bundle's origin, wrapped.
  Index3 first_{};
  ThreadPacks weights_;
  ThreadPacks terms_;
  Triple<AxisTable> tables_{};
  CrossTables cross_;
};

}  // namespace psammos::grid::detail
