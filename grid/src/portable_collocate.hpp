// The density of one bundle, with one x per lane. The polynomials are evaluated along x, then z;
// the sum over members and powers of y is a matrix product with the y tables. Members that miss a
// tile of the box are left out of it, which is why these bundles can be wide. On a GPU, the rows
// of threads share out the tiles of a strip.
#pragma once

#include "portable_tables.hpp"

namespace psammos::grid::detail {

constexpr int portable_collocate_width(int pair_degree) {
  if (on_gpu) return pair_degree > 0 ? 8 : 16;
  return pair_degree > 6 ? 8 : pair_degree > 3 ? 16 : 32;
}

template <bool Skew>
class PortableCollocate {
 public:
  static constexpr const char* label = "psammos::grid::portable_collocate";

  KOKKOS_FUNCTION static int scratch_size(const BundleWork& work, int /*threads*/) {
    const int sum = work.group.extent_sum;
    const int members = work.group.width;
    const int terms = members * (work.degree + 1);
    return (sum + multiple(X) + multiple(Y) + multiple(Z) - 3) * (terms + 1) + 4 * pack_size +
           masks_size + (members * monomials_of(work.degree) + kept_terms(terms)) * row_width +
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
        terms_(team, scratch, kept_terms(bundle.count * (work.degree + 1))),
        masks_(reinterpret_cast<Masks*>(scratch.take(masks_size))),
        running_(runs ? ~folded_along_y(work, bundle) : 0) {
    find_members();
    prefetch_polynomials(work, bundle);
    // What a tile reads lies together.
    const int powers = work.degree + 1;
    for (int axis = X; axis <= Y; ++axis) {
      const int block = multiple(axis);
      const int stride = bundle.count * powers * block;
      tables_[axis] = {scratch.take(tiles(axis) * stride), powers * block, block, stride,
                       lowest_bit(block)};
    }
    // The rows of a GPU team read different planes at once, which an odd stride puts in different
    // banks.
    const int members = round_up(bundle.count, pack_size);
    const int plane_stride = (members * powers) | int{on_gpu};
    tables_[Z] = {scratch.take(tiles(Z) * depth * plane_stride), 1, members, plane_stride};
    for (int axis = 0; axis < 3; ++axis)
      first_[axis] = wrap(bundle.origin[axis], grid_.points[axis]);
    if constexpr (!on_gpu) mark_rows();
    fill_tables<Skew, 2>(team, work, bundle, tables_, scratch.next);
    if (Skew) cross_ = CrossTables(team, scratch, work, bundle);
    synchronise(team);
  }

  KOKKOS_FUNCTION void run() const {
    with_degree(work_.degree, [&](auto degree) PSAMMOS_INLINE_LAMBDA { this->add_strips(degree); });
  }

 private:
  /// A running member has one term for each pair of powers of y: a line through the rows, with its
  /// rise in the second's place. In a skew cell too few members share a tile for that to pay.
  static constexpr bool runs = has_idle_adders && !Skew;
  /// The planes of a tile. The rises take registers too.
  static constexpr int depth = runs ? 2 : tile_depth;

  /// One member's power of y, in each plane of a tile.
  using Term = Pack[depth];
  using Sums = Pack[depth][tile_length];
  static constexpr std::ptrdiff_t term_size = std::ptrdiff_t{depth} * pack_size;

  /// The members that meet each tile along an axis.
  using Masks = Members[max_extent / 2];
  static constexpr int masks_size = 3 * sizeof(Masks) / sizeof(double);

  /// The size of a tile. The tables are padded to whole tiles.
  KOKKOS_FUNCTION static constexpr int multiple(int axis) {
    return axis == X ? row_width : axis == Z ? depth : tile_length;
  }

  KOKKOS_FUNCTION static constexpr int kept_terms(int terms) { return on_gpu ? 0 : terms * depth; }

  KOKKOS_FUNCTION int lane() const { return rank_in(team_) % row_threads; }

  KOKKOS_FUNCTION int tiles(int axis) const {
    return divide_up(bundle_.extent[axis], multiple(axis));
  }

  /// The grid index of a point of the bundle.
  KOKKOS_FORCEINLINE_FUNCTION int wrapped(int axis, int point) const {
    return wrap_forward(first_[axis] + point, grid_.points[axis]);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(Members members, const Body& body) {
    for (; members != 0; members &= members - 1) body(lowest_bit(members));
  }

  KOKKOS_FUNCTION void find_members() const {
    const Piece* pieces = work_.pieces + bundle_.first;
    for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
      for (int tile = rank_in(team_); tile < tiles(axis); tile += threads_in(team_)) {
        const int first = bundle_.origin[axis] + tile * multiple(axis);
        Members members = 0;
        for (int member = 0; member < bundle_.count; ++member)
          members |= Members{pieces[member].window[axis].meets(first, multiple(axis))} << member;
        masks_[axis][tile] = members;
      }
    });
  }

  KOKKOS_FUNCTION void mark_rows() const {
    bool* marks = marks_at(work_.marks, values_ - work_.grids);
    const std::int64_t rows = grid_.plane / grid_.row;
    for (int z = 0; z < bundle_.extent[Z]; z += depth) {
      for (int y = 0; y < bundle_.extent[Y]; y += tile_length) {
        bool* corner = marks + wrapped(Z, z) * rows + wrapped(Y, y);
        for (int p = 0; p < depth; ++p) {
          for (int r = 0; r < tile_length; ++r) corner[p * rows + r] = true;
        }
      }
    }
  }

  template <class Degree>
  KOKKOS_FUNCTION void add_strips(Degree degree) const {
    for (int strip = 0; strip < tiles(X); ++strip) {
      const int x = strip * row_width + lane();
      const Members members = masks_[X][strip];
      evaluate_along_x(degree, members, strip);
      synchronise(team_);
      if constexpr (on_gpu) {
        add_own_tiles(degree, members, x);
      } else {
        for (int layer = 0; layer < tiles(Z); ++layer) {
          keep_terms(degree, members & masks_[Z][layer], layer * depth);
          add_kept_terms(std::conditional_t<runs, Degree, int>(degree), members & masks_[Z][layer],
                         x, layer * depth);
        }
      }
      synchronise(team_);
    }
  }

  /// weights_[member][power of y][power of z], packed
  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate_along_x(Degree degree, Members members,
                                                    int strip) const {
    for (int member = rank_in(team_) / row_threads; member < bundle_.count;
         member += threads_in(team_) / row_threads) {
      if ((members >> member) % 2 == 0) continue;
      const double* coefficients = work_.polynomial_of(work_.pieces[bundle_.first + member]);
      const double* factors = tables_[X].at(member, 0, strip) + lane();
      int to = member * monomials_of(degree);
      for_up_to(degree, [&](auto j) PSAMMOS_INLINE_LAMBDA {
        for_up_to(degree - j, [&](auto k) PSAMMOS_INLINE_LAMBDA {
          Pack sum{};
          for_up_to(degree - j - k, [&](int i) PSAMMOS_INLINE_LAMBDA {
            sum += coefficients[monomial_index(i, j, k)] *
                   pack_at(factors + std::ptrdiff_t{i} * row_width);
          });
          weights_[to++] = sum;
        });
      });
      if (runs && (running_ >> member) % 2 != 0) start_running(degree, member);
    }
  }

  /// Turns each pair of powers into its line, at the first row of the member's first tile.
  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void start_running(Degree degree, int member) const {
    const Piece& piece = work_.pieces[bundle_.first + member];
    const int low = piece.window[Y].low;
    const double rows = piece.centre.offset_of(Y, low - (low - bundle_.origin[Y]) % tile_length);
    const double unit = work_.levels[bundle_.level].unit[Y];
    int at = member * monomials_of(degree);
    for_up_to(degree, [&](auto j) PSAMMOS_INLINE_LAMBDA {
      for_up_to(degree - j, [&](int /*k*/) PSAMMOS_INLINE_LAMBDA {
        if (j % 2 != 0) weights_[at - (degree + 2 - j)] += rows * (weights_[at] *= unit);
        ++at;
      });
    });
  }

  /// Calls body(term, power of y).
  template <class Degree, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate_along_z(Degree degree, int member, int z,
                                                    const Body& body) const {
    const double* __restrict__ factors = tables_[Z].at(member, 0, z);
    const std::ptrdiff_t plane_stride = tables_[Z].block_stride;
    const std::ptrdiff_t power_stride = tables_[Z].power_stride;
    const double* weights = &weights_.first[member * monomials_of(degree) * row_width];
    for_up_to(degree, [&](auto j) PSAMMOS_INLINE_LAMBDA {
      Term term = {};
      for_up_to(degree - j, [&](int k) PSAMMOS_INLINE_LAMBDA {
        const Pack weight = in_register(pack_at(weights));
        weights += row_width;
        for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
          term[p] += weight * factors[p * plane_stride + k * power_stride];
        });
      });
      body(term, j);
    });
  }

  /// A GPU thread has no room to keep the terms, so it evaluates them for each tile.
  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void add_own_tiles(Degree degree, Members members, int x) const {
    const int layers = tiles(Z);
    for (int tile = rank_in(team_) / row_threads; tile < layers * tiles(Y);
         tile += threads_in(team_) / row_threads) {
      const Index3 at{x, tile / layers * tile_length, tile % layers * depth};
      const Members own = members & masks_[Y][tile / layers] & masks_[Z][tile % layers];
      if (own == 0) continue;
      add_tile(at, [&](Sums& sums, const double* table) PSAMMOS_INLINE_LAMBDA {
        for_each(own, [&](int member) PSAMMOS_INLINE_LAMBDA {
          this->evaluate_along_z(
              degree, member, at[Z], [&](const Term& term, int j) PSAMMOS_INLINE_LAMBDA {
                add_term(sums, term,
                         table + std::ptrdiff_t{member * (degree + 1) + j} * tile_length);
              });
        });
      });
    }
  }

  template <class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void keep_terms(Degree degree, Members members, int z) const {
    double* terms = terms_.first;
    for_each(members, [&](int member) PSAMMOS_INLINE_LAMBDA {
      double* __restrict__ own = terms + member * (degree + 1) * term_size;
      this->evaluate_along_z(degree, member, z, [&](const Term& term, int j) PSAMMOS_INLINE_LAMBDA {
        for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
          pack_at(own + j * term_size + p * pack_size) = term[p];
        });
      });
    });
  }

  /// The sums fill the registers, and g++ is slower if this is inlined or unrolls plain powers.
  template <class Degree>
  [[gnu::noinline]] KOKKOS_FUNCTION void add_kept_terms(Degree degree, Members members, int x,
                                                        int z) const {
    const std::ptrdiff_t powers = (runs ? degree : work_.degree) + 1;
    Term* terms = reinterpret_cast<Term*>(terms_.first);
    const Members* masks = masks_[Y];
    const Members running = runs ? running_ : 0;
    for (int tile = 0, end = tiles(Y); tile < end; ++tile) {
      const Members own = members & masks[tile];
      if (own == 0) continue;
      add_tile({x, tile * tile_length, z}, [&](Sums& sums,
                                               const double* table) PSAMMOS_INLINE_LAMBDA {
        for_each(own & running, [&](int member) PSAMMOS_INLINE_LAMBDA {
          for_up_to(degree, [&](int j) PSAMMOS_INLINE_LAMBDA {
            const std::ptrdiff_t i = member * powers + j;
            if (j % 2 != 0) return;
            if (j == degree) return add_term(sums, terms[i], table + i * tile_length);
            add_line(sums, terms[i], terms[i + 1], table + i * tile_length);
          });
        });
        for_each(own & ~running, [&](int member) PSAMMOS_INLINE_LAMBDA {
          std::ptrdiff_t j = 0;
          do
            add_term(sums, terms[member * powers + j], table + (member * powers + j) * tile_length);
          while (++j < powers);
        });
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_term(Sums& sums, const Term& term,
                                                   const double* factors) {
    Term held;
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA { held[p] = in_register(term[p]); });
    for_points([&](int p, int r) PSAMMOS_INLINE_LAMBDA { sums[p][r] += held[p] * factors[r]; });
  }

  /// Leaves `line` at the first row of the next tile.
  KOKKOS_FORCEINLINE_FUNCTION static void add_line(Sums& sums, Term& line, const Term& rise,
                                                   const double* factors) {
    Term held;
    Term held_rise;
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
      held[p] = line[p];
      held_rise[p] = in_register(rise[p]);
    });
    for_points([&](int p, int r) PSAMMOS_INLINE_LAMBDA {
      sums[p][r] += held[p] * factors[r];
      held[p] += held_rise[p];
    });
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA { line[p] = held[p]; });
  }

  /// Calls body(plane, row) over a tile, row by row.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_points(const Body& body) {
    for_up_to(Fixed<tile_length - 1>{}, [&](int r) PSAMMOS_INLINE_LAMBDA {
      for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA { body(p, r); });
    });
  }

  /// Calls add_members(sums, the tile's block of the y table).
  template <class AddMembers>
  KOKKOS_FORCEINLINE_FUNCTION void add_tile(const Index3& at, const AddMembers& add_members) const {
    constexpr Fixed<tile_length - 1> last_row;
    const std::int64_t row_stride = grid_.row;
    const std::int64_t plane_stride = grid_.plane;
    double* corner = values_ + wrapped(Z, at[Z]) * plane_stride + wrapped(Y, at[Y]) * row_stride +
                     wrapped(X, at[X]);
    // The products take longer than a CPU looks ahead. The strip before has brought the other line.
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
      for_up_to(last_row, [&](int r) PSAMMOS_INLINE_LAMBDA {
        prefetch(corner + p * plane_stride + r * row_stride + pack_size - 1);
      });
    });
    Sums sums = {};
    add_members(sums, tables_[Y].at(0, 0, at[Y] / tile_length));
    const int rows = bundle_.extent[Y] - at[Y];
    const int planes = bundle_.extent[Z] - at[Z];
    const CrossTables cross = cross_;
    for_up_to(last_plane(), [&](int p) PSAMMOS_INLINE_LAMBDA {
      for_up_to(last_row, [&](int r) PSAMMOS_INLINE_LAMBDA {
        // The padding adds exactly zero, and has no cross factor.
        if (on_gpu ? lane_of(sums[p][r], 0) == 0 : Skew && (p >= planes || r >= rows)) return;
        add_to(corner + p * plane_stride + r * row_stride,
               Skew ? sums[p][r] * cross.at(at[X], at[Y] + r, at[Z] + p) : sums[p][r]);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_to(double* points, Pack value) {
#if PSAMMOS_ON_GPU
    Kokkos::atomic_add(points, value);
#else
    pack_at(points) += value;
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION static Fixed<depth - 1> last_plane() { return {}; }

  const Team& team_;
  const BundleWork& work_;
  Bundle bundle_;
  PaddedLevel grid_;
  double* values_;
  /// The bundle's origin, wrapped.
  Index3 first_{};
  RowPacks weights_;
  RowPacks terms_;
  Masks* masks_;
  Members running_;
  Triple<AxisTable> tables_{};
  CrossTables cross_;
};

}  // namespace psammos::grid::detail
