// The coefficient stage for large shells: a team takes a pair, and goes through it one axis at a
// time. From the density, summing over the powers of z in a and b gives a polynomial in z for each
// `column` (powers of x and y in a and b). Summing over those of y gives a polynomial in y and z
// for each `slice` (powers of x), and the sum over x is the product's. Moments go the other way.
#include "shell_pair.hpp"
#include "team_work.hpp"

namespace psammos::grid::detail {
namespace {

struct Powers {
  int x;
  int y;
  int z;
};

struct PowersTable {
  constexpr PowersTable() {
    for (int degree = 0; degree <= max_degree; ++degree) {
      for (int y = 0; y <= degree; ++y) {
        for (int z = 0; y + z <= degree; ++z)
          entries[monomial_index(degree - y - z, y, z)] = {degree - y - z, y, z};
      }
    }
  }
  Powers entries[monomials_up_to(max_degree)] = {};
};

/// The inverse of monomial_index.
KOKKOS_FORCEINLINE_FUNCTION Powers powers_of(int monomial) {
  static constexpr PowersTable table;
  return table.entries[monomial];
}

/// The monomials of one degree also number the powers of x and y up to that degree.
KOKKOS_FORCEINLINE_FUNCTION Powers powers_of(int degree, int place) {
  return powers_of(monomials_up_to(degree - 1) + place);
}

KOKKOS_FORCEINLINE_FUNCTION int place_of(int degree, int x, int y) {
  return monomials_of(degree - x - 1) + (degree - x - y);
}

/// Powers of z are taken this many at a time, by a row of threads.
constexpr int line_length = 8;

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

/// Of two whole lines.
KOKKOS_FORCEINLINE_FUNCTION double dot_lines(const double* first, const double* second) {
  Pack sum{};
  for_up_to(Fixed<line_length / pack_size - 1>{}, [&](int p) PSAMMOS_INLINE_LAMBDA {
    sum += pack_at(first + p * pack_size) * pack_at(second + p * pack_size);
  });
  return sum_of_lanes(sum);
}

/// Where a team's arrays start in its workspace.
struct Layout {
  Layout(int of_a, int of_b, int most_functions, int threads)
      : l_a(of_a), l_b(of_b), degree(l_a + l_b), width(round_up(degree + 1, line_length)) {
    const auto take = [&](int length) {
      return std::exchange(size, size + round_up(length, line_length));
    };
    binomials = take(6 * (larger(l_a, l_b) + 1) * (l_a + width));
    products = take(3 * (l_a + 1) * (l_b + 1) * width);
    density = take(monomials_up_to(l_a) * monomials_up_to(l_b));
    polynomial = take(monomials_up_to(degree));
    moments = take(monomials_up_to(degree + 2));
    lines = take(monomials_of(degree) * line_length);
    slices = take((l_a + 1) * (l_b + 1) * (degree + 1) * line_length);
    columns = take(std::max({monomials_of(l_a) * monomials_of(l_b) * line_length,
                             monomials_up_to(l_a) * most_functions, force_terms * threads}));
  }

  int l_a;
  int l_b;
  int degree;
  /// Of a polynomial in one variable.
  int width;
  int size = 0;

  /// [shell][axis][power]: (t + shift)^power, with l_a zeros in front.
  int binomials = 0;
  /// [axis][power in a][power in b]: the product of the two binomials.
  int products = 0;
  int density = 0;
  int polynomial = 0;
  int moments = 0;
  /// [powers of x and y]: the lines of the polynomial or the moments.
  int lines = 0;
  /// [slice][power of y]
  int slices = 0;
  /// Also holds what is needed only before or after the products.
  int columns = 0;
};

template <PairJob Job, class Member>
class LargePair : ShellPair {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LargePair(const PairArguments& arguments, int place,
                                        const Member& team, const Layout& layout, double* workspace)
      : ShellPair(arguments, place),
        team_(team),
        at_(layout),
        space_(workspace),
        lane_(rank_in(team) % row_threads * pack_size) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    double force_sums[force_terms] = {};
    if constexpr (uses_density<Job>) decontract();
    for (int i = 0; i < pair.product_count; ++i) do_product(product(i), i == 0, force_sums);
    if constexpr (finds_forces<Job>) write_forces(force_sums);
  }

 private:
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_items(int outer, int inner, const Body& body) const {
    for_share(team_, outer, inner, body);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_monomials(int degree, const Body& body) const {
    for (int m = rank_in(team_); m < monomials_up_to(degree); m += threads_in(team_))
      body(m, powers_of(m));
  }

  /// Calls body(monomial of a, monomial of b) from the first of these degrees on.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_elements(int least_a, int least_b, const Body& body) const {
    const int first_a = monomials_up_to(least_a - 1);
    const int first_b = monomials_up_to(least_b - 1);
    for_items(monomials_up_to(at_.l_a) - first_a, row_length() - first_b,
              [&](int i, int j) PSAMMOS_INLINE_LAMBDA { body(first_a + i, first_b + j); });
  }

  /// The three steps below visit only lines that have a term of degree `reach` or less in x and y.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_columns(int reach, const Body& body) const {
    for_share<row_threads>(team_, monomials_of(at_.l_a), monomials_of(at_.l_b),
                           [&](int i, int j) PSAMMOS_INLINE_LAMBDA {
                             const Powers in_a = powers_of(at_.l_a, i);
                             const Powers in_b = powers_of(at_.l_b, j);
                             if (at_.degree - in_a.z - in_b.z <= reach)
                               body(in_a, in_b, column(i, j) + lane_);
                           });
    synchronise(team_);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_slices(int reach, const Body& body) const {
    for_share<row_threads>(team_, (at_.l_a + 1) * (at_.l_b + 1), reach + 1,
                           [&](int both, int y) PSAMMOS_INLINE_LAMBDA {
                             const int ax = both / (at_.l_b + 1);
                             const int bx = both % (at_.l_b + 1);
                             if (ax + bx + y <= reach) body(ax, bx, y);
                           });
    synchronise(team_);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_lines(int reach, const Body& body) const {
    for_share<row_threads>(team_, 1, monomials_of(reach),
                           [&](int, int place)
                               PSAMMOS_INLINE_LAMBDA { body(powers_of(reach, place)); });
    synchronise(team_);
  }

  KOKKOS_FORCEINLINE_FUNCTION int row_length() const { return monomials_up_to(at_.l_b); }
  KOKKOS_FORCEINLINE_FUNCTION double* density(int of_a) const {
    return space_ + (at_.density + of_a * row_length());
  }
  KOKKOS_FORCEINLINE_FUNCTION double* binomial(int table, int power) const {
    return space_ + (at_.binomials + (power * 6 + table) * (at_.l_a + at_.width) + at_.l_a);
  }
  KOKKOS_FORCEINLINE_FUNCTION double* factors(int axis, int in_a, int in_b) const {
    return space_ +
           (at_.products + ((axis * (at_.l_a + 1) + in_a) * (at_.l_b + 1) + in_b) * at_.width);
  }
  KOKKOS_FORCEINLINE_FUNCTION double* column(int of_a, int of_b) const {
    return space_ + (at_.columns + (of_a * monomials_of(at_.l_b) + of_b) * line_length);
  }
  KOKKOS_FORCEINLINE_FUNCTION double* slice(int ax, int bx, int y) const {
    return space_ +
           (at_.slices + ((y * (at_.l_a + 1) + ax) * (at_.l_b + 1) + bx) * line_length + lane_);
  }
  KOKKOS_FORCEINLINE_FUNCTION double* line(int x, int y) const {
    return space_ + (at_.lines + place_of(at_.degree, x, y) * line_length + lane_);
  }

  /// With the block's weight. The functions of a go first, then those of b.
  KOKKOS_FORCEINLINE_FUNCTION void decontract() const {
    const Block block = in.blocks[pair.block].layout;
    const int first_a = monomials_up_to(l_min_a() - 1);
    const int functions = b.set.function_count;
    double* half_way = space_ + at_.columns;
    for (int term = 0; term < in.weights.terms; ++term) {
      const PrimitiveWeights of_a = weights_of_a(term);
      const PrimitiveWeights of_b = weights_of_b(term);
      for_items(monomials_up_to(at_.l_a) - first_a, functions,
                [&](int i, int f) PSAMMOS_INLINE_LAMBDA {
                  double sum = 0;
                  for (const Weight weight : of_a.of_monomial(first_a + i))
                    sum += weight.value *
                           in.density[block.element(weight.function, b.set.first_function + f)];
                  half_way[(first_a + i) * functions + f] = block.weight() * sum;
                });
      synchronise(team_);
      for_elements(l_min_a(), l_min_b(), [&](int i, int j) PSAMMOS_INLINE_LAMBDA {
        double sum = term == 0 ? 0 : density(i)[j];
        for (const Weight weight : of_b.of_monomial(j))
          sum += weight.value * half_way[i * functions + weight.function - b.set.first_function];
        density(i)[j] = sum;
      });
      synchronise(team_);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void do_product(const Product& product, bool is_first,
                                              double (&force_sums)[force_terms]) const {
    if constexpr (uses_moments<Job>) load(product);
    fill_factors(product);
    Vector3 slope_b{0, 0, 0};
    for (int first_z = 0; first_z <= at_.degree; first_z += line_length) {
      if constexpr (uses_density<Job>) expand_density(first_z);
      if constexpr (uses_moments<Job>) spread_moments(first_z, is_first && first_z == 0, slope_b);
    }
    if constexpr (!uses_moments<Job>) store(product);
    if constexpr (finds_forces<Job>) {
      const auto for_terms = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
        this->for_monomials(
            at_.degree, [&](int, const Powers& p) PSAMMOS_INLINE_LAMBDA { body(p.x, p.y, p.z); });
      };
      add_forces(product, for_terms, space_ + at_.polynomial, space_ + at_.moments, slope_b,
                 force_sums);
      synchronise(team_);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill_factors(const Product& product) const {
    for_items(larger(at_.l_a, at_.l_b) + 1, 6, [&](int power, int table) PSAMMOS_INLINE_LAMBDA {
      const Vector3 shifts = table < 3 ? product.shift_a : product.shift_b;
      const double shift = table % 3 == X ? shifts[X] : table % 3 == Y ? shifts[Y] : shifts[Z];
      double* coefficients = binomial(table, power);
      double value = 1;
      for (int k = power; k >= 0; --k) {
        coefficients[k] = value;
        value *= shift * k / (power - k + 1);
      }
    });
    synchronise(team_);
    for_share<row_threads>(
        team_, at_.l_a + 1, 3 * (at_.l_b + 1), [&](int in_a, int j) PSAMMOS_INLINE_LAMBDA {
          const int axis = j % 3;
          const int in_b = j / 3;
          for (int first = lane_; first < at_.width; first += line_length) {
            Line sum;
            for (int k = 0; k <= in_a; ++k)
              sum.add(binomial(axis, in_a)[k], binomial(3 + axis, in_b) + (first - k));
            sum.store(factors(axis, in_a, in_b) + first);
          }
        });
    synchronise(team_);
  }

  /// The coefficient of power k along an axis, from line_of(power in a, power in b).
  template <class LineOf>
  KOKKOS_FORCEINLINE_FUNCTION Line sum_over_powers(int axis, int k, int most_a, int most_b,
                                                   int most_sum, const LineOf& line_of) const {
    Line sum;
    for (int in_a = larger(k - most_b, 0); in_a <= smaller(most_a, most_sum); ++in_a) {
      const int last = smaller(most_b, most_sum - in_a);
      for (int in_b = larger(k - in_a, 0); in_b <= last; ++in_b)
        sum.add(factors(axis, in_a, in_b)[k], line_of(in_a, in_b));
    }
    return sum;
  }

  /// Its transpose: the moments with these powers in a and b, from line_of(k).
  template <class LineOf>
  KOKKOS_FORCEINLINE_FUNCTION Line sum_over_terms(int axis, int in_a, int in_b,
                                                  const LineOf& line_of) const {
    Line sum;
    for (int k = 0; k <= in_a + in_b; ++k) sum.add(factors(axis, in_a, in_b)[k], line_of(k));
    return sum;
  }

  /// Calls body(place in the line, monomial) for this thread's part of a line. `top.z` is its last
  /// place.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_line(const Powers& top, int first_z,
                                            const Body& body) const {
    for (int k = 0; k < line_length / row_threads && lane_ + k <= top.z; ++k)
      body(k, monomial_index(top.x, top.y, first_z + lane_ + k));
  }

  KOKKOS_FORCEINLINE_FUNCTION void expand_density(int first_z) const {
    const int reach = at_.degree - first_z;
    const int depth_a = at_.l_a - l_min_a();
    const int depth_b = at_.l_b - l_min_b();
    for_columns(reach, [&](const Powers& in_a, const Powers& in_b,
                           double* to) PSAMMOS_INLINE_LAMBDA {
      Line sum;
      for (int az = larger(in_a.z - depth_a, 0); az <= in_a.z; ++az) {
        const double* row = density(monomial_index(in_a.x, in_a.y, az));
        for (int bz = larger(in_b.z - depth_b, 0); bz <= in_b.z; ++bz)
          sum.add(row[monomial_index(in_b.x, in_b.y, bz)], factors(Z, az, bz) + (first_z + lane_));
      }
      sum.store(to);
    });
    for_slices(reach, [&](int ax, int bx, int y) PSAMMOS_INLINE_LAMBDA {
      const auto line_of = [&](int ay, int by) PSAMMOS_INLINE_LAMBDA {
        return column(place_of(at_.l_a, ax, ay), place_of(at_.l_b, bx, by)) + lane_;
      };
      sum_over_powers(Y, y, at_.l_a - ax, at_.l_b - bx, reach - ax - bx, line_of)
          .store(slice(ax, bx, y));
    });
    for_lines(reach, [&](const Powers& top) PSAMMOS_INLINE_LAMBDA {
      const auto line_of = [&](int ax, int bx)
                               PSAMMOS_INLINE_LAMBDA { return slice(ax, bx, top.y); };
      double sums[line_length / row_threads];
      sum_over_powers(X, top.x, at_.l_a, at_.l_b, reach - top.y, line_of).store(sums);
      for_line(top, first_z,
               [&](int k, int m) PSAMMOS_INLINE_LAMBDA { space_[at_.polynomial + m] = sums[k]; });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void spread_moments(int first_z, bool overwrites,
                                                  Vector3& slope_b) const {
    const int reach = at_.degree - first_z;
    for_lines(reach, [&](const Powers& top) PSAMMOS_INLINE_LAMBDA {
      double* to = line(top.x, top.y);
      Line().store(to);
      for_line(top, first_z,
               [&](int k, int m) PSAMMOS_INLINE_LAMBDA { to[k] = space_[at_.moments + m]; });
    });
    for_slices(reach, [&](int ax, int bx, int y) PSAMMOS_INLINE_LAMBDA {
      sum_over_terms(X, ax, bx, [&](int x) PSAMMOS_INLINE_LAMBDA {
        return line(x, y);
      }).store(slice(ax, bx, y));
    });
    for_columns(reach,
                [&](const Powers& in_a, const Powers& in_b, double* to) PSAMMOS_INLINE_LAMBDA {
                  sum_over_terms(Y, in_a.y, in_b.y, [&](int y) PSAMMOS_INLINE_LAMBDA {
                    return slice(in_a.x, in_b.x, y);
                  }).store(to);
                });
    double* elements = matrix();
    // Differentiating b's monomials leads to those of one degree less.
    const int least_b = finds_forces<Job> ? larger(l_min_b() - 1, 0) : l_min_b();
    for_elements(l_min_a(), least_b, [&](int i, int j) PSAMMOS_INLINE_LAMBDA {
      const Powers in_a = powers_of(i);
      const auto [x, y, z] = powers_of(j);
      if (in_a.z + z < first_z) return;
      const double integral =
          dot_lines(factors(Z, in_a.z, z) + first_z,
                    column(place_of(at_.l_a, in_a.x, in_a.y), place_of(at_.l_b, x, y)));
      double& element = elements[i * row_length() + j];
      element = overwrites ? integral : element + integral;
      if (!finds_forces<Job> || x + y + z == at_.l_b) return;
      slope_b[X] += (x + 1) * density(i)[monomial_index(x + 1, y, z)] * integral;
      slope_b[Y] += (y + 1) * density(i)[monomial_index(x, y + 1, z)] * integral;
      slope_b[Z] += (z + 1) * density(i)[monomial_index(x, y, z + 1)] * integral;
    });
    synchronise(team_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Product& product) const {
    for_monomials(stored_degree(), [&](int m, const Powers& p) PSAMMOS_INLINE_LAMBDA {
      product.stored[m] =
          product.prefactor * transformed<false>(product, space_ + at_.polynomial, m, p);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const Product& product) const {
    for_monomials(stored_degree(), [&](int m, const Powers& p) PSAMMOS_INLINE_LAMBDA {
      space_[at_.moments + m] =
          product.prefactor * transformed<true>(product, product.stored, m, p);
    });
  }

  template <bool Transposed>
  KOKKOS_FORCEINLINE_FUNCTION double transformed(const Product& product, const double* terms, int m,
                                                 const Powers& powers) const {
    if (in.transforms.matrices == nullptr) return terms[m];
    const int degree = powers.x + powers.y + powers.z;
    const int first = monomials_up_to(degree - 1);
    double sum = 0;
    for (int k = 0; k < monomials_of(degree); ++k) {
      const double* row = in.transforms.row(product.level, degree, Transposed ? k : m - first);
      sum += row[Transposed ? m - first : k] * terms[first + k];
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_forces(const double (&own)[force_terms]) const {
    double* parts = space_ + at_.columns;
    for_up_to(Fixed<force_terms - 1>{}, [&](int term) PSAMMOS_INLINE_LAMBDA {
      parts[rank_in(team_) * force_terms + term] = own[term];
    });
    synchronise(team_);
    for (int term = rank_in(team_); term < force_terms; term += threads_in(team_)) {
      double sum = 0;
      for (int thread = 0; thread < threads_in(team_); ++thread)
        sum += parts[thread * force_terms + term];
      forces()[term] = sum;
    }
    synchronise(team_);
  }

  const Member& team_;
  const Layout& at_;
  double* space_;
  /// Where this thread's part of a line starts.
  int lane_;
};

template <PairJob Job>
struct LargePairs {
  static constexpr int most_threads = 256;
  static constexpr int resident_teams = finds_forces<Job> ? 2 : 3;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Member& team, double* workspace) const {
    zero_together(team, workspace + layout.binomials, workspace + layout.products);
    synchronise(team);
    for (std::int64_t i = team.league_rank(); i < pairs.count; i += team.league_size())
      LargePair<Job, Member>(arguments, pairs.members[i], team, layout, workspace).run();
  }

  PairArguments arguments;
  PairClass pairs;
  Layout layout;
};

}  // namespace

template <PairJob Job>
void run_large_pairs(const ExecutionSpace& space, const PairArguments& arguments,
                     const PairClass& pairs, int most_functions, PairLauncher& launcher) {
  const int columns = monomials_of(pairs.l_a) * monomials_of(pairs.l_b);
  const int threads = !on_gpu          ? 1
                      : columns <= 36  ? 64
                      : columns <= 150 ? 128
                                       : LargePairs<Job>::most_threads;
  const Layout layout(pairs.l_a, pairs.l_b, most_functions, threads);
  launcher.launch_teams(space, {pairs.count, threads, layout.size},
                        LargePairs<Job>{arguments, pairs, layout});
}

template void run_large_pairs<PairJob::coefficients>(const ExecutionSpace&, const PairArguments&,
                                                     const PairClass&, int, PairLauncher&);
template void run_large_pairs<PairJob::matrix>(const ExecutionSpace&, const PairArguments&,
                                               const PairClass&, int, PairLauncher&);
template void run_large_pairs<PairJob::matrix_and_forces>(const ExecutionSpace&,
                                                          const PairArguments&, const PairClass&,
                                                          int, PairLauncher&);

}  // namespace psammos::grid::detail
