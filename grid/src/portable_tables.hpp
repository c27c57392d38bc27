// What the two portable kernels share: scratch memory, the cross factor and the sizes of tiles.
#pragma once

#include <psammos/core/prefetch.hpp>

#include "axis_tables.hpp"

namespace psammos::grid::detail {

/// Deals out a team's scratch memory in whole packs.
struct Scratch {
  KOKKOS_FUNCTION double* take(int size) {
    double* part = next;
    next += round_up(size, pack_size);
    return part;
  }

  double* next;
};

/// An array of packs for each thread of a row, interleaved.
struct RowPacks {
  KOKKOS_FUNCTION RowPacks(const Team& team, Scratch& scratch, int packs)
      : first(scratch.take(packs * row_width) + rank_in(team) % row_threads * pack_size) {}

  KOKKOS_FORCEINLINE_FUNCTION UnalignedPack& operator[](int i) const {
    return pack_at(first + i * row_width);
  }

  double* first;
};

/// Calls body(term, i, j) for this row's share of the powers with i + j <= degree. Terms are
/// numbered with i fastest.
template <class Degree, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_own_terms(const Team& team, Degree degree, const Body& body) {
  if constexpr (on_gpu) {
    const int rows = threads_in(team) / row_threads;
    for (int term = rank_in(team) / row_threads, i = term, j = 0; term < monomials_of(degree);
         term += rows, i += rows) {
      while (i + j > degree) i -= degree + 1 - j++;
      body(term, i, j);
    }
  } else {
    int term = 0;
    for_up_to(degree, [&](auto j) PSAMMOS_INLINE_LAMBDA {
      for_up_to(degree - j, [&](auto i) PSAMMOS_INLINE_LAMBDA { body(term++, i, j); });
    });
  }
}

/// `index` wrapped, for an index that is seldom past the period and never negative.
KOKKOS_FORCEINLINE_FUNCTION int wrap_forward(int index, int period) {
  while (index >= period) index -= period;
  return index;
}

/// The cross factor of a skew cell, as three tables over two axes each.
class CrossTables {
 public:
  /// For a bundle whose extents add up to no more than `extent_sum`.
  KOKKOS_FUNCTION static constexpr int size_for(int extent_sum) {
    return (extent_sum + 3 * pack_size) * (extent_sum + 3 * pack_size) / 3 + pack_size;
  }

  CrossTables() = default;

  KOKKOS_FUNCTION CrossTables(const Team& team, Scratch& scratch, const BundleWork& work,
                              const Bundle& bundle) {
    const CrossRates rates(work.levels[bundle.level].metric, work.pieces[bundle.first].exponent);
    xy_ = fill(team, scratch, rates.xy, bundle.extent[X], bundle.extent[Y]);
    xz_ = fill(team, scratch, rates.xz, bundle.extent[X], bundle.extent[Z]);
    yz_ = fill(team, scratch, rates.yz, bundle.extent[Y], bundle.extent[Z]);
  }

  /// For the pack of points that starts at x.
  KOKKOS_FORCEINLINE_FUNCTION Pack at(int x, int y, int z) const {
    return pack_at(xy_.at(x, y)) * (pack_at(xz_.at(x, z)) * yz(y, z));
  }

  KOKKOS_FORCEINLINE_FUNCTION double xy(int x, int y) const { return *xy_.at(x, y); }
  KOKKOS_FORCEINLINE_FUNCTION double xz(int x, int z) const { return *xz_.at(x, z); }
  KOKKOS_FORCEINLINE_FUNCTION double yz(int y, int z) const { return *yz_.at(y, z); }

 private:
  struct Table {
    KOKKOS_FORCEINLINE_FUNCTION double* at(int column, int row) const {
      return values + (row * stride + column);
    }
    double* values = nullptr;
    int stride = 0;
  };

  KOKKOS_FUNCTION static Table fill(const Team& team, Scratch& scratch, double rate, int columns,
                                    int rows) {
    const int stride = round_up(columns, pack_size);
    const Table table{scratch.take(stride * rows), stride};
    const int middle = rows / 2;
    for (int first = rank_in(team) * pack_size; first < columns;
         first += threads_in(team) * pack_size) {
      // Padding stays at 1, where it could overflow.
      const Pack step = make_pack([&](int lane) {
        const int from_middle = first + lane - columns / 2;
        return first + lane < columns && rows > 1 ? std::exp(rate * from_middle) : 1.0;
      });
      const Pack step_back = 1.0 / step;
      Pack up = Pack{} + 1.0;
      Pack down = up;
      pack_at(table.at(first, middle)) = up;
      for (int i = 1; i <= middle; ++i) {
        pack_at(table.at(first, middle - i)) = down *= step_back;
        if (middle + i < rows) pack_at(table.at(first, middle + i)) = up *= step;
      }
    }
    return table;
  }

  Table xy_;
  Table xz_;
  Table yz_;
};

/// The doubles in a CPU's cache line.
inline constexpr int line_size = cache_line_bytes / sizeof(double);

/// They lie far apart, and can arrive while the tables are filled.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_polynomials(const BundleWork& work,
                                                      const Bundle& bundle) {
  for (int member = 0; !on_gpu && member < bundle.count; ++member) {
    const double* terms = work.polynomial_of(work.pieces[bundle.first + member]);
    for (int i = 0; i < monomials_up_to(work.degree) + line_size - 1; i += line_size)
      prefetch(terms + i);
  }
}

/// For `bits` other than 0.
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(int(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// How much of `size` to take next, so that no part is longer than Most and the last is not tiny.
template <int Most>
KOKKOS_FORCEINLINE_FUNCTION int even_part(int size) {
  return size > 2 * Most ? Most : size > Most ? (size + 1) / 2 : size;
}

/// g++ would load a pack again for each product, and the loads would then set the pace.
KOKKOS_FORCEINLINE_FUNCTION Pack in_register(Pack value) {
#if !PSAMMOS_ON_GPU && defined(__x86_64__)
  asm("" : "+v"(value));
#endif
  return value;
}

#if PSAMMOS_ON_GPU || defined(__AVX512F__) || !defined(__x86_64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

/// Where a core can add beside its products, odd powers of y cost an addition in place of one.
/// Intel's 512-bit units and GPUs cannot.
inline constexpr bool has_idle_adders = vector_registers == 16;

/// One bit for each member of a bundle.
using Members = std::uint32_t;
static_assert(max_width <= 32);

/// Their rows stand for several offsets each, so they need a product for every power.
KOKKOS_INLINE_FUNCTION Members folded_along_y(const BundleWork& work, const Bundle& bundle) {
  Members folded = 0;
  for (int member = 0; member < bundle.count; ++member)
    folded |= Members{work.pieces[bundle.first + member].is_folded(Y)} << member;
  return folded;
}

/// A tile of sums that fills the registers is this many points long, by three.
inline constexpr int tile_length = vector_registers / 4;
inline constexpr int tile_depth = 3;

}  // namespace psammos::grid::detail
