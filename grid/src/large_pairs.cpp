// The coefficient stage for large shells: a team takes a pair, and goes through it one axis at a
// time. From the density, summing over the powers of z in a and b gives a polynomial in z for each
// `column` (powers of x and y in a and b). Summing over those of y gives a polynomial in y and z
// for each `slice` (powers of x), and the sum over x is the product's. Moments go the other way.
#include "pair_workspace.hpp"
#include "shell_pair.hpp"

namespace psammos::grid::detail {
namespace {

template <PairJob Job, class Member>
class LargePair : ShellPair {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LargePair(const PairArguments& arguments, int place,
                                        const Member& team, const PairWorkspace& layout,
                                        double* workspace)
      : ShellPair(arguments, place),
        team_(team),
        at_(layout),
        whole_(workspace),
        own_(workspace + rank_in(team) % row_threads * pack_size) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    double force_sums[force_terms] = {};
    if constexpr (uses_density<Job>) decontract();
    for (int i = 0; i < pair.product_count; ++i) do_product(product(i), i == 0, force_sums);
    if constexpr (finds_forces<Job>) write_forces(force_sums);
  }

 private:
  /// A step of the team's work, shared out among groups of `Threads`.
  template <int Threads, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void share_out(int outer, int inner, const Body& body) const {
    for_share<Threads>(team_, outer, inner, body);
    synchronise(team_);
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_monomials(int degree, const Body& body) const {
    for_share(team_, 1, monomials_up_to(degree),
              [&](int, int m) PSAMMOS_INLINE_LAMBDA { body(m, monomial_at(m)); });
  }

  /// Calls body(monomial of a, monomial of b, offset) for the columns that have terms from
  /// z^first_z on. The monomials have the highest powers of z.
  template <int Threads, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_columns(int first_z, const Body& body) const {
    share_out<Threads>(at_.a.top, at_.b.top, [&](int in_a, int in_b) PSAMMOS_INLINE_LAMBDA {
      const int i = at_.a.monomial_in(in_a);
      const int j = at_.b.monomial_in(in_b);
      if (monomial_at(i).z + monomial_at(j).z >= first_z) body(i, j, at_.columns.at(in_a, in_b));
    });
  }

  /// Calls body(monomial of a, monomial of b, offset of their factors along z) for a column's
  /// elements, down to these many degrees below the highest.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_elements(int top_a, int top_b, int depth_a, int depth_b,
                                                const Body& body) const {
    const Table& factors = at_.factors[Z];
    const int az = monomial_at(top_a).z;
    const int bz = monomial_at(top_b).z;
    int i = top_a;
    int corner = factors.at(az, bz);
    for (int rows = smaller(az, depth_a);; i = monomial_at(i).over_z, corner -= factors.outer) {
      int offset = corner;
      for (int j = top_b, left = smaller(bz, depth_b);;
           j = monomial_at(j).over_z, offset -= factors.inner) {
        body(i, j, offset);
        if (left-- == 0) break;
      }
      if (rows-- == 0) break;
    }
  }

  /// Calls body(power of x in a, that in b, power of y, offset), for sums of the three up to
  /// `reach`.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_slices(int reach, const Body& body) const {
    share_out<row_threads>((at_.a.l + 1) * (at_.b.l + 1), reach + 1,
                           [&](int both, int y) PSAMMOS_INLINE_LAMBDA {
                             const int ax = both / (at_.b.l + 1);
                             const int bx = both % (at_.b.l + 1);
                             if (ax + bx + y <= reach)
                               body(ax, bx, y, at_.slices.at(ax, bx) + y * line_length);
                           });
  }

  KOKKOS_FORCEINLINE_FUNCTION double* density(int of_a) const {
    return whole_ + at_.density.at(0, of_a);
  }

  /// With the block's weight. The functions of a go first, then those of b.
  KOKKOS_FORCEINLINE_FUNCTION void decontract() const {
    const Block block = in.blocks[pair.block].layout;
    const int first_a = monomials_up_to(l_min_a() - 1);
    const int first_b = monomials_up_to(l_min_b() - 1);
    const int rows = at_.a.monomials - first_a;
    const int functions = b.set.function_count;
    double* half_way = whole_ + at_.temporary;
    for (int term = 0; term < in.weights.terms; ++term) {
      const PrimitiveWeights of_a = weights_of_a(term);
      const PrimitiveWeights of_b = weights_of_b(term);
      share_out<1>(rows, functions, [&](int i, int f) PSAMMOS_INLINE_LAMBDA {
        double sum = 0;
        for (const Weight weight : of_a.of_monomial(first_a + i))
          sum +=
              weight.value * in.density[block.element(weight.function, b.set.first_function + f)];
        half_way[i * functions + f] = block.weight() * sum;
      });
      share_out<1>(rows, at_.b.monomials - first_b, [&](int i, int j) PSAMMOS_INLINE_LAMBDA {
        double& element = density(first_a + i)[first_b + j];
        double sum = term == 0 ? 0 : element;
        for (const Weight weight : of_b.of_monomial(first_b + j))
          sum += weight.value * half_way[i * functions + weight.function - b.set.first_function];
        element = sum;
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void do_product(const Product& product, bool is_first,
                                              double (&force_sums)[force_terms]) const {
    const auto polynomial = [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
      return whole_[at_.polynomial.at(x, y) + z];
    };
    const auto moments = [&](int x, int y, int z)
                             PSAMMOS_INLINE_LAMBDA { return whole_[at_.moments.at(x, y) + z]; };
    if constexpr (uses_moments<Job>) {
      const auto stored = [&](int m) PSAMMOS_INLINE_LAMBDA { return product.stored[m]; };
      for_monomials(stored_degree(), [&](int m, const Monomial& term) PSAMMOS_INLINE_LAMBDA {
        whole_[at_.moments.at(term.x, term.y) + term.z] = transformed<true>(product, stored, m);
      });
    }
    fill_factors(product);
    Vector3 slope_b{0, 0, 0};
    for (int first_z = 0; first_z <= at_.degree; first_z += line_length) {
      if constexpr (uses_density<Job>) expand_density(first_z);
      if constexpr (uses_moments<Job>) spread_moments(first_z, is_first && first_z == 0, slope_b);
    }
    if constexpr (!uses_moments<Job>) {
      const auto coefficient = [&](int m) PSAMMOS_INLINE_LAMBDA {
        const Monomial& term = monomial_at(m);
        return polynomial(term.x, term.y, term.z);
      };
      for_monomials(stored_degree(), [&](int m, const Monomial&) PSAMMOS_INLINE_LAMBDA {
        product.stored[m] = transformed<false>(product, coefficient, m);
      });
    }
    if constexpr (finds_forces<Job>) {
      const auto for_terms = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
        this->for_monomials(at_.degree, [&](int, const Monomial& term) PSAMMOS_INLINE_LAMBDA {
          body(term.x, term.y, term.z);
        });
      };
      add_forces(product, for_terms, polynomial, moments, slope_b, force_sums);
      synchronise(team_);
    }
  }

  /// Term m as the grid stage has it, or if Transposed as this one does, from the other's terms.
  template <bool Transposed, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION double transformed(const Product& product, const Terms& terms,
                                                 int m) const {
    if (in.transforms.matrices == nullptr) return product.prefactor * terms(m);
    const Monomial& term = monomial_at(m);
    const int degree = term.x + term.y + term.z;
    const int first = monomials_up_to(degree - 1);
    double sum = 0;
    for (int k = 0; k < monomials_of(degree); ++k) {
      const double* row = in.transforms.row(product.level, degree, Transposed ? k : m - first);
      sum += row[Transposed ? m - first : k] * terms(first + k);
    }
    return product.prefactor * sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill_factors(const Product& product) const {
    share_out<1>(larger(at_.a.l, at_.b.l) + 1, 6, [&](int power, int table) PSAMMOS_INLINE_LAMBDA {
      const Vector3 shifts = table < 3 ? product.shift_a : product.shift_b;
      const double shift = table % 3 == X ? shifts[X] : table % 3 == Y ? shifts[Y] : shifts[Z];
      double* terms = whole_ + at_.binomials.at(table, power);
      terms[power] = 1;
      for (int k = power; k > 0; --k) terms[k - 1] = terms[k] * (shift * k / (power - k + 1));
    });
    share_out<row_threads>(at_.a.l + 1, at_.b.l + 1, [&](int in_a, int in_b) PSAMMOS_INLINE_LAMBDA {
      for (int first = 0; first < at_.width; first += line_length) {
        Line sums[3];
        for (int k = 0; k <= in_a; ++k) {
          for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
            sums[axis].add(whole_[at_.binomials.at(axis, in_a) + k],
                           own_ + (at_.binomials.at(3 + axis, in_b) + first - k));
          });
        }
        for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
          sums[axis].store(own_ + (at_.factors[axis].at(in_a, in_b) + first));
        });
      }
    });
  }

  /// The coefficient of power k along an axis, from `lines` by the powers in a and b.
  KOKKOS_FORCEINLINE_FUNCTION Line sum_over_powers(const Table& factors, int k, int most_a,
                                                   int most_b, int most_sum,
                                                   const Table& lines) const {
    Line sum;
    for (int in_a = larger(k - most_b, 0); in_a <= smaller(most_a, most_sum); ++in_a) {
      const int first = larger(k - in_a, 0);
      const double* factor = whole_ + (factors.at(in_a, first) + k);
      const double* line = own_ + lines.at(in_a, first);
      for (int left = smaller(most_b, most_sum - in_a) - first; left >= 0; --left) {
        sum.add(*factor, line);
        factor += factors.inner;
        line += lines.inner;
      }
    }
    return sum;
  }

  /// Its transpose: the moments with these powers in a and b, from lines by the power k.
  KOKKOS_FORCEINLINE_FUNCTION Line sum_over_terms(const Table& factors, int in_a, int in_b,
                                                  int first_line, int step) const {
    Line sum;
    const double* factor = whole_ + factors.at(in_a, in_b);
    const double* line = own_ + first_line;
    for (int k = 0; k <= in_a + in_b; ++k, line += step) sum.add(factor[k], line);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void expand_density(int first_z) const {
    const int reach = at_.degree - first_z;
    const int depth_a = at_.a.l - l_min_a();
    const int depth_b = at_.b.l - l_min_b();
    for_columns<row_threads>(first_z, [&](int top_a, int top_b, int column) PSAMMOS_INLINE_LAMBDA {
      Line sum;
      for_elements(top_a, top_b, depth_a, depth_b,
                   [&](int i, int j, int factors)
                       PSAMMOS_INLINE_LAMBDA { sum.add(density(i)[j], own_ + first_z + factors); });
      sum.store(own_ + column);
    });
    for_slices(reach, [&](int ax, int bx, int y, int slice) PSAMMOS_INLINE_LAMBDA {
      // Each power of y more is one place back.
      const Table lines{at_.columns.at(at_.a.place_of_x(ax), at_.b.place_of_x(bx)),
                        -at_.columns.outer, -line_length};
      sum_over_powers(at_.factors[Y], y, at_.a.l - ax, at_.b.l - bx, reach - ax - bx, lines)
          .store(own_ + slice);
    });
    const int first = monomials_up_to(reach - 1);
    share_out<row_threads>(1, monomials_of(reach), [&](int, int place) PSAMMOS_INLINE_LAMBDA {
      const Monomial& top = monomial_at(first + place);
      Table lines = at_.slices;
      lines.first += top.y * line_length;
      sum_over_powers(at_.factors[X], top.x, at_.a.l, at_.b.l, reach - top.y, lines)
          .store(own_ + (at_.polynomial.at(top.x, top.y) + first_z));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void spread_moments(int first_z, bool overwrites,
                                                  Vector3& slope_b) const {
    for_slices(at_.degree - first_z, [&](int ax, int bx, int y, int slice) PSAMMOS_INLINE_LAMBDA {
      sum_over_terms(at_.factors[X], ax, bx, at_.moments.at(0, y) + first_z, at_.moments.outer)
          .store(own_ + slice);
    });
    for_columns<row_threads>(first_z, [&](int top_a, int top_b, int column) PSAMMOS_INLINE_LAMBDA {
      const Monomial& in_a = monomial_at(top_a);
      const Monomial& in_b = monomial_at(top_b);
      sum_over_terms(at_.factors[Y], in_a.y, in_b.y, at_.slices.at(in_a.x, in_b.x), line_length)
          .store(own_ + column);
    });
    double* elements = matrix();
    const int depth_a = at_.a.l - l_min_a();
    // Differentiating b's monomials leads to those of one degree less.
    const int depth_b = at_.b.l - l_min_b() + int{finds_forces<Job>};
    for_columns<1>(first_z, [&](int top_a, int top_b, int column) PSAMMOS_INLINE_LAMBDA {
      const HeldLine line(whole_ + column);
      for_elements(top_a, top_b, depth_a, depth_b,
                   [&](int i, int j, int factors) PSAMMOS_INLINE_LAMBDA {
                     const double integral = line.dot(whole_ + first_z + factors);
                     double& element = elements[i * at_.b.monomials + j];
                     element = overwrites ? integral : element + integral;
                     if (!finds_forces<Job> || j == top_b) return;
                     const Monomial& in_b = monomial_at(j);
                     slope_b[X] += (in_b.x + 1) * density(i)[in_b.times_x] * integral;
                     slope_b[Y] += (in_b.y + 1) * density(i)[in_b.times_y] * integral;
                     slope_b[Z] += (in_b.z + 1) * density(i)[in_b.times_y + 1] * integral;
                   });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_forces(const double (&own)[force_terms]) const {
    double* parts = whole_ + at_.temporary;
    for_up_to(Fixed<force_terms - 1>{}, [&](int term) PSAMMOS_INLINE_LAMBDA {
      parts[rank_in(team_) * force_terms + term] = own[term];
    });
    synchronise(team_);
    share_out<1>(1, force_terms, [&](int, int term) PSAMMOS_INLINE_LAMBDA {
      double sum = 0;
      for (int thread = 0; thread < threads_in(team_); ++thread)
        sum += parts[thread * force_terms + term];
      forces()[term] = sum;
    });
  }

  const Member& team_;
  const PairWorkspace& at_;
  double* whole_;
  /// The workspace, shifted to this thread's part of each line.
  double* own_;
};

template <PairJob Job>
struct LargePairs {
  static constexpr int most_threads = 256;
  static constexpr int resident_teams = finds_forces<Job> ? 2 : 3;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Member& team, double* workspace) const {
    zero_together(team, workspace, workspace + layout.zeroed);
    synchronise(team);
    for (std::int64_t i = team.league_rank(); i < pairs.count; i += team.league_size())
      LargePair<Job, Member>(arguments, pairs.members[i], team, layout, workspace).run();
  }

  PairArguments arguments;
  PairClass pairs;
  PairWorkspace layout;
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
  const PairWorkspace layout(pairs.l_a, pairs.l_b, finds_forces<Job> ? 2 : 0, most_functions,
                             threads);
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
