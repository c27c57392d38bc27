// The portable kernels' tables of one factor per axis.
#pragma once

#include <psammos/core/exponential.hpp>

#include "bundled_stage.hpp"
#include "team_work.hpp"

namespace psammos::grid::detail {

/// Calls body(degree), with the common degrees known at compile time.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_degree(int degree, const Body& body) {
  constexpr int most_unrolled = 4;
  if (degree > most_unrolled) return body(degree);
  with_fixed<0, most_unrolled>(degree, body);
}

/// One axis's factors times the powers of the offset, for all members of a bundle. The points come
/// in blocks of 2^block_bits neighbours.
struct AxisTable {
  KOKKOS_FORCEINLINE_FUNCTION double* at(int member, int power, int block) const {
    return values + (member * member_stride + power * power_stride + block * block_stride);
  }

  double* values;
  int member_stride;
  int power_stride;
  int block_stride;
  int block_bits = 0;
};

/// The factors of `Pieces` pieces along an axis, one per lane or one for all. A folded piece is
/// taken one periodic image at a time. Points count from the bundle's origin.
template <int Pieces>
class FactorLanes {
 public:
  /// `image` counts from the lowest.
  KOKKOS_FORCEINLINE_FUNCTION void set(int lane, const Piece& piece, const AxisFactor& factor,
                                       int axis, int origin, int period, int image) {
    const Interval reach = piece.reach[axis];
    const bool folded = piece.is_folded(axis);
    // For a piece that is not folded, later images are empty.
    const int start =
        folded ? reach.low - wrap(reach.low, period) + image * period : image * reach.size();
    const Interval own = piece.window[axis].clipped(reach.shifted(-start)).shifted(-origin);
    if (own.size() > 0) points = points.joined(own);
    has_more_images = has_more_images || (folded && start + period <= reach.high);
    low_[lane] = own.low;
    high_[lane] = own.high;
    peak_[lane] = factor.peak - origin - start;
    height_[lane] = factor.height;
    slope_[lane] = factor.slope;
    curvature_[lane] = factor.curvature;
    centre_[lane] = piece.centre.whole[axis] - origin - start;
    fraction_[lane] = piece.centre.fraction[axis];
  }

  /// Adds the factors at these points, times each power of the offset, to a table's entries.
  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Pack& at, double unit, Degree degree,
                                       double* __restrict__ entry,
                                       std::ptrdiff_t power_stride) const {
    const Pack e = at - lanes(peak_);
    const Pack exponent = lanes(height_) + e * (lanes(slope_) - lanes(curvature_) * e);
    const auto inside = lanes(low_) <= at && at <= lanes(high_);
    Pack value = exponential_of(inside ? exponent : Pack{} + vanishing_exponent);
    const Pack offset = unit * ((at - lanes(centre_)) - lanes(fraction_));
    for_up_to(degree, [&](int power) PSAMMOS_INLINE_LAMBDA {
      pack_at(entry + power * power_stride) += value;
      value *= offset;
    });
  }

  /// Outside these, all lanes are zero.
  Interval points{max_extent, -1};
  bool has_more_images = false;

 private:
  using Field = double[Pieces];

  KOKKOS_FORCEINLINE_FUNCTION static Pack lanes(const Field& field) {
    return Pieces == 1 ? field[0] - Pack{} : pack_at(field);
  }

  Field low_;
  Field high_;
  Field peak_;
  Field height_;
  Field slope_;
  Field curvature_;
  Field centre_;
  Field fraction_;
};

/// Spare lanes repeat the last member.
KOKKOS_FORCEINLINE_FUNCTION const Piece& piece_in(const BundleWork& work, const Bundle& bundle,
                                                  int member) {
  return work.pieces[bundle.first + smaller(member, bundle.count - 1)];
}

/// Enters the factors of `Pieces` members, from `first_member` on, in a zeroed table. Its packs
/// hold as many members, or else neighbouring points of one.
template <int Pieces>
KOKKOS_FORCEINLINE_FUNCTION void tabulate(const Team& team, const BundleWork& work,
                                          const Bundle& bundle, int axis, int first_member,
                                          const Triple<AxisFactor>* factors,
                                          const AxisTable table) {
  const LevelGeometry& level = work.levels[bundle.level];
  const double unit = level.unit[axis];
  double* entries = table.at(first_member, 0, 0);
  for (int image = 0;; ++image) {
    FactorLanes<Pieces> lanes;
    for (int m = 0; m < Pieces; ++m) {
      lanes.set(m, piece_in(work, bundle, first_member + m), factors[m][axis], axis,
                bundle.origin[axis], level.shape.points[axis], image);
    }
    // A point has the same thread in each image.
    constexpr int step = row_width / Pieces;
    const int first = lanes.points.low / step * step + rank_in(team) % row_threads;
    with_degree(work.degree, [&](auto degree) PSAMMOS_INLINE_LAMBDA {
      Pack at = make_pack([](int lane) { return lane / Pieces; }) + first;
      for (int point = first; point <= lanes.points.high; point += step, at += step) {
        const int block = point >> table.block_bits;
        const int place = block * table.block_stride + point - (block << table.block_bits);
        lanes.add(at, unit, degree, entries + place, table.power_stride);
      }
    });
    if (!lanes.has_more_images) return;
  }
}

/// The tables lie side by side in scratch memory, from tables[X].values to `end`. The first
/// `AxesOfPoints` have packs of points, and the others packs of members.
template <bool Skew, int AxesOfPoints>
KOKKOS_FUNCTION void fill_tables(const Team& team, const BundleWork& work, const Bundle& bundle,
                                 const Triple<AxisTable>& tables, const double* end) {
  zero_together(team, tables[X].values, end);
  synchronise(team);
  for_share<row_threads>(team, 1, divide_up(bundle.count, pack_size), [&](int, int group) {
    const int first = group * pack_size;
    Triple<AxisFactor> factors[pack_size];
    for (int m = 0; m < pack_size; ++m)
      factors[m] = separate<Skew>(piece_in(work, bundle, first + m), bundle,
                                  work.levels[bundle.level].metric);
    for (int axis = 0; axis < AxesOfPoints; ++axis) {
      for (int m = 0; m < smaller(pack_size, bundle.count - first); ++m)
        tabulate<1>(team, work, bundle, axis, first + m, factors + m, tables[axis]);
    }
    for (int axis = AxesOfPoints; axis < 3; ++axis)
      tabulate<pack_size>(team, work, bundle, axis, first, factors, tables[axis]);
  });
}

}  // namespace psammos::grid::detail
