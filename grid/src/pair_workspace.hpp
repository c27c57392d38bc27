// The arrays in which a team works on a pair of large shells, and the numbering of their entries.
#pragma once

#include "contraction.hpp"
#include "team_work.hpp"

namespace psammos::grid::detail {

/// A monomial and the indices of its neighbours, which take longer to compute than to look up.
struct Monomial {
  std::int16_t x;
  std::int16_t y;
  std::int16_t z;
  std::int16_t over_z;
  std::int16_t times_x;
  /// The one times z follows it.
  std::int16_t times_y;
};

struct MonomialTable {
  Monomial entries[monomials_up_to(max_degree)];
};

/// Not a constructor, whose work nvcc would leave out of a static table.
KOKKOS_INLINE_FUNCTION constexpr MonomialTable list_monomials() {
  MonomialTable table{};
  const auto index = [](int x, int y, int z) { return std::int16_t(monomial_index(x, y, z)); };
  for (std::int16_t x = 0; x <= max_degree; ++x) {
    for (std::int16_t y = 0; x + y <= max_degree; ++y) {
      for (std::int16_t z = 0; x + y + z <= max_degree; ++z) {
        table.entries[index(x, y, z)] = {
            x, y, z, index(x, y, larger(z - 1, 0)), index(x + 1, y, z), index(x, y + 1, z)};
      }
    }
  }
  return table;
}

KOKKOS_FORCEINLINE_FUNCTION const Monomial& monomial_at(int index) {
  static constexpr MonomialTable table = list_monomials();
  return table.entries[index];
}

/// Powers of z are taken this many at a time, by a row of threads.
inline constexpr int line_length = 8;

/// A thread's part of a line. Its pointers lead to that part.
class Line {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void add(double factor, const double* line) {
    for_up_to(Fixed<packs - 1>{}, [&](int p) PSAMMOS_INLINE_LAMBDA {
      sums_[p] += factor * pack_at(line + p * row_width);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(double* line) const {
    for_up_to(Fixed<packs - 1>{},
              [&](int p) PSAMMOS_INLINE_LAMBDA { pack_at(line + p * row_width) = sums_[p]; });
  }

 private:
  static constexpr int packs = line_length / row_width;
  Pack sums_[packs] = {};
};

/// A whole line in one thread.
class HeldLine {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit HeldLine(const double* line) {
    for_up_to(last_pack(),
              [&](int p) PSAMMOS_INLINE_LAMBDA { packs_[p] = pack_at(line + p * pack_size); });
  }

  KOKKOS_FORCEINLINE_FUNCTION double dot(const double* line) const {
    Pack sum{};
    for_up_to(last_pack(), [&](int p) PSAMMOS_INLINE_LAMBDA {
      sum += packs_[p] * pack_at(line + p * pack_size);
    });
    return sum_of_lanes(sum);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Fixed<line_length / pack_size - 1> last_pack() { return {}; }

  Pack packs_[line_length / pack_size] = {};
};

/// An array of three dimensions within a workspace, with the last one contiguous.
struct Table {
  KOKKOS_FORCEINLINE_FUNCTION int at(int i, int j) const { return first + i * outer + j * inner; }

  int first;
  int outer;
  int inner;
};

struct PairWorkspace {
  struct Shell {
    explicit Shell(int l_max) : l(l_max), monomials(monomials_up_to(l)), top(monomials_of(l)) {}

    /// The monomials of degree l also number all powers of x and y. This is the place of x^power.
    KOKKOS_FORCEINLINE_FUNCTION int place_of_x(int power) const {
      return monomials_of(l - power) - 1;
    }
    KOKKOS_FORCEINLINE_FUNCTION int monomial_in(int place) const { return monomials - top + place; }

    int l;
    int monomials;
    /// The number of those of degree l.
    int top;
  };

  /// `extra_degree` is what the moments have beyond the product's degree.
  PairWorkspace(int l_a, int l_b, int extra_degree, int most_functions, int threads)
      : a(l_a), b(l_b), degree(l_a + l_b), width(round_up(degree + 1, line_length)) {
    const int side = degree + 1 + extra_degree;
    binomials = take(6, larger(l_a, l_b) + 1, l_a + width);
    binomials.first += l_a;
    moments = take(side, side, larger(side, width));
    zeroed = size;
    polynomial = extra_degree > 0 ? take(degree + 1, degree + 1, width) : moments;
    for (int axis = 0; axis < 3; ++axis) factors[axis] = take(l_a + 1, l_b + 1, width);
    density = take(1, a.monomials, b.monomials);
    slices = take(l_a + 1, l_b + 1, (degree + 1) * line_length);
    columns = take(a.top, b.top, line_length);
    temporary = slices.first;
    size = larger(size,
                  temporary + round_up(larger(a.monomials * most_functions, threads * force_terms),
                                       line_length));
  }

  Shell a;
  Shell b;
  int degree;
  /// Of a polynomial in one variable.
  int width;
  int size = 0;
  /// The part before this must start as zeros.
  int zeroed = 0;

  /// [axis of a, then of b][power][k]: the terms of (t + shift)^power, with a.l zeros in front.
  Table binomials{};
  /// [power in a][power in b][k]: the products of two binomials.
  Triple<Table> factors{};
  /// [0][monomial of a][monomial of b]
  Table density{};
  /// [power of x][power of y][power of z]. Only forces need both.
  Table moments{};
  Table polynomial{};
  /// [power of x in a][that in b][a line per power of y]
  Table slices{};
  /// [place of the powers of x and y in a][that in b][line]
  Table columns{};
  /// For use before or after the products.
  int temporary = 0;

 private:
  Table take(int outer, int inner, int length) {
    const Table table{size, inner * length, length};
    size += round_up(outer * table.outer, line_length);
    return table;
  }
};

}  // namespace psammos::grid::detail
