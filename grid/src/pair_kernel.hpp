// The coefficient stage for one pair of primitive shells: density block -> polynomials about the
// products' centres, and moments -> matrix over monomials, forces and virial.
#pragma once

#include "contraction.hpp"
#include "pair_launcher.hpp"
#include "shell_expansion.hpp"

namespace psammos::grid::detail {

enum class PairJob { coefficients, matrix, matrix_and_forces };

/// In a skew cell the grid stage works in grid steps. Row m of the matrix for degree d holds, for
/// each Cartesian monomial of that degree, its coefficient of monomial m of the steps.
struct StepTransforms {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size_below(int degree) {
    return degree * (degree + 1) * (degree + 2) * (3 * degree * degree + 6 * degree + 1) / 60;
  }

  KOKKOS_FORCEINLINE_FUNCTION const double* row(int level, int degree, int m) const {
    return matrices + (level * level_size + size_below(degree) + m * monomials_of(degree));
  }

  /// Null if all levels are axis-aligned.
  const double* matrices;
  int level_size;
};

struct PairArguments {
  BasisTables basis;
  const BlockEntry* blocks;
  const Pair* pairs;
  const Image* images;
  StepTransforms transforms;
  Polynomials polynomials;
  const double* density;
  double* pair_matrices;
  double* pair_forces;
  bool with_virial;
};

/// Does one job for all pairs. Each job is compiled in a file of its own, since they take long.
template <PairJob Job>
void run_pairs(const ExecutionSpace& space, const PairIndex& index, const PairArguments& arguments,
               Operator op, PairLauncher& launcher);

/// A bound on what PairWork takes from its arena, for any operator.
constexpr std::int64_t pair_workspace_size(int l_a, int l_b) {
  const int spread = on_gpu ? 0 : monomials_up_to(l_a + 2) * monomials_up_to(l_b + 2);
  return 2 * (monomials_up_to(l_a) * monomials_up_to(l_b) + spread + monomials_up_to(l_b + 2) +
              monomials_up_to(l_a + l_b + max_extra_degree) +
              3 * shells_per_side * (shells_per_side + 2));
}

/// LA and LB are int or Fixed, and Op is any of the types in operator_terms.hpp.
template <PairJob Job, class LA, class LB, class Op>
class PairWork {
  static constexpr bool uses_density = Job != PairJob::matrix;
  static constexpr bool uses_moments = Job != PairJob::coefficients;
  static constexpr bool finds_forces = Job == PairJob::matrix_and_forces;
  /// Where its loops are not unrolled, a CPU works on tables [term of a][term of b] in place of the
  /// polynomial and the moments. The inner loops then vectorise, and find no monomial's index.
  static constexpr bool spreads = !on_gpu && std::is_same_v<LA, int>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION PairWork(const PairArguments& arguments, int index, LA l_a, LB l_b,
                                       const Op& op)
      : in_(arguments),
        index_(index),
        pair_(arguments.pairs[index]),
        set_a_(arguments.basis.sets(pair_.set_a)),
        set_b_(arguments.basis.sets(pair_.set_b)),
        alpha_(arguments.basis.primitive(set_a_, pair_.primitive_a).exponent),
        beta_(arguments.basis.primitive(set_b_, pair_.primitive_b).exponent),
        l_a_(l_a),
        l_b_(l_b),
        op_(op) {}

  KOKKOS_FORCEINLINE_FUNCTION void run(Arena arena) const {
    const auto elements = length_of(l_a_) * length_of(l_b_);
    auto density = arena.take(elements);
    auto matrix = arena.take(elements);
    auto forces = Arena::take(Fixed<force_terms>{});
    if constexpr (uses_density) decontract(density);
    for (int i = 0; i < pair_.product_count; ++i) {
      do_product(arena, pair_.first_product + i, density, matrix, forces);
    }
    if constexpr (uses_moments) copy_out(elements, matrix, in_.pair_matrices + pair_.first_element);
    if constexpr (finds_forces) {
      copy_out(Fixed<force_terms>{}, forces, in_.pair_forces + std::int64_t{index_} * force_terms);
    }
  }

 private:
  /// From the two shells' centres to the product's.
  struct Shifts {
    Vector3 a;
    Vector3 b;
  };

  template <class Size, class Array>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_out(Size size, const Array& from, double* to) {
    for_up_to(size - Fixed<1>{}, [&](auto i) PSAMMOS_INLINE_LAMBDA { to[int{i}] = from[i]; });
  }

  /// density[monomial of a][monomial of b], with the block's weight
  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION void decontract(Array& density) const {
    const BasisTables& basis = in_.basis;
    const Block block = in_.blocks[pair_.block].layout;
    const Weights of_a =
        basis.weights_of(basis.primitive(set_a_, pair_.primitive_a), 0, set_a_.function_count);
    const Weights of_b =
        basis.weights_of(basis.primitive(set_b_, pair_.primitive_b), 0, set_b_.function_count);
    for (const Weight a : of_a) {
      const double* row = in_.density + block.element(a.function, 0);
      for (const Weight b : of_b) {
        density[a.monomial * length_of(l_b_) + b.monomial] +=
            block.weight() * a.value * b.value * row[b.function * block.stride_b()];
      }
    }
  }

  template <class Array, class Forces>
  KOKKOS_FORCEINLINE_FUNCTION void do_product(Arena arena, int product, const Array& density,
                                              Array& matrix, Forces& forces) const {
    const Image image = in_.images[product];
    const double exponent = alpha_ + beta_;
    const Vector3 origin{0, 0, 0};
    const Shifts shifts{add(origin, image.separation, beta_ / exponent),
                        add(origin, image.separation, -alpha_ / exponent)};
    const double prefactor =
        std::exp(-alpha_ * beta_ / exponent * dot(image.separation, image.separation));
    double* stored = in_.polynomials.of(product, l_a_ + l_b_);

    const auto degree = l_a_ + l_b_ + op_.order();
    const auto moment_degree = degree + Fixed<(finds_forces ? 2 : 0)>{};
    auto polynomial = arena.take(length_of(degree));
    auto moments = arena.take(length_of(moment_degree));
    Vector3 slope_b = origin;
    if constexpr (uses_moments) load(stored, moment_degree, image.level, prefactor, moments);
    op_.for_each(
        alpha_, [&](double weight, const auto& on_a, const auto& on_b) PSAMMOS_INLINE_LAMBDA {
          Arena term_arena = arena;
          const ShellExpansion<LA, std::decay_t<decltype(on_a)>> a(term_arena, l_a_, on_a, alpha_,
                                                                   shifts.a);
          const ShellExpansion<LB, std::decay_t<decltype(on_b)>> b(term_arena, l_b_, on_b, beta_,
                                                                   shifts.b);
          const auto do_rows = [&](auto& sums, const auto& integrals) PSAMMOS_INLINE_LAMBDA {
            for_shell(set_a_.l_min, l_a_, [&](auto i, auto j, auto k) PSAMMOS_INLINE_LAMBDA {
              do_row(term_arena, weight, a, b, i, j, k, density, sums, integrals, matrix, slope_b);
            });
          };
          with_tables(term_arena, a.degree(), b.degree(), polynomial, moments, do_rows);
        });
    if constexpr (!uses_moments) store(polynomial, degree, image.level, prefactor, stored);
    if constexpr (finds_forces) add_forces(degree, polynomial, moments, slope_b, shifts, forces);
  }

  /// Calls body(term, index of its product with monomial (i, j, k)) for the terms up to `degree`.
  template <class Degree, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_multiples(int i, int j, int k, Degree degree,
                                                        const Body& body) {
    for_monomials_up_to(degree, [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
      body(monomial_index(x, y, z), monomial_index(i + x, j + y, k + z));
    });
  }

  /// Calls body(polynomial, moments), or with their spread tables.
  template <class DegreeA, class DegreeB, class Polynomial, class Moments, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void with_tables(Arena& arena, DegreeA degree_a,
                                                      DegreeB degree_b, Polynomial& polynomial,
                                                      const Moments& moments, const Body& body) {
    if constexpr (spreads) {
      const int size = length_of(degree_a) * length_of(degree_b);
      auto sums = arena.take(uses_density ? size : 0);
      auto integrals = arena.take(uses_moments ? size : 0);
      const auto for_entries = [&](const auto& move) PSAMMOS_INLINE_LAMBDA {
        for_monomials_up_to(degree_a, [&](int i, int j, int k) PSAMMOS_INLINE_LAMBDA {
          const int row = monomial_index(i, j, k) * length_of(degree_b);
          for_multiples(i, j, k, degree_b, [&](int term, int whole) PSAMMOS_INLINE_LAMBDA {
            move(row + term, whole);
          });
        });
      };
      if (uses_moments) for_entries([&](int at, int whole) { integrals[at] = moments[whole]; });
      body(sums, integrals);
      if (uses_density) for_entries([&](int at, int whole) { polynomial[whole] += sums[at]; });
    } else {
      body(polynomial, moments);
    }
  }

  /// Monomial (i, j, k) of a with all of b. `slope_b` gathers the integrals of the density with
  /// only b's polynomial differentiated.
  template <class A, class B, class I, class J, class K, class Array, class Polynomial,
            class Moments>
  KOKKOS_FORCEINLINE_FUNCTION void do_row(Arena arena, double weight, const A& a, const B& b, I i,
                                          J j, K k, const Array& density, Polynomial& polynomial,
                                          const Moments& moments, Array& matrix,
                                          Vector3& slope_b) const {
    const int row = monomial_index(i, j, k) * length_of(l_b_);
    // The row's density-weighted sum over b, and the moments of a times each monomial.
    auto partner = arena.take(length_of(b.degree()));
    auto moments_of_a = arena.take(length_of(b.degree()));
    const auto for_terms_of_b = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
      for_shell(set_b_.l_min, l_b_, [&](auto bi, auto bj, auto bk) PSAMMOS_INLINE_LAMBDA {
        b.for_terms(bi, bj, bk, [&](int x, int y, int z, double factor) PSAMMOS_INLINE_LAMBDA {
          body(row + monomial_index(bi, bj, bk), monomial_index(x, y, z), factor);
        });
      });
    };

    if constexpr (uses_density) {
      for_terms_of_b([&](int element, int term, double factor)
                         PSAMMOS_INLINE_LAMBDA { partner[term] += factor * density[element]; });
    }
    a.for_terms(i, j, k, [&](int ax, int ay, int az, double term_factor) PSAMMOS_INLINE_LAMBDA {
      const double factor = weight * term_factor;
      const auto add_term = [&](int term, int whole) PSAMMOS_INLINE_LAMBDA {
        if (uses_density) polynomial[whole] += factor * partner[term];
        if (uses_moments) moments_of_a[term] += factor * moments[whole];
      };
      if constexpr (spreads) {
        const int terms = length_of(b.degree());
        const int first = monomial_index(ax, ay, az) * terms;
        for (int term = 0; term < terms; ++term) add_term(term, first + term);
      } else {
        for_multiples(ax, ay, az, b.degree(), add_term);
      }
    });
    if constexpr (uses_moments) {
      for_terms_of_b([&](int element, int term, double factor)
                         PSAMMOS_INLINE_LAMBDA { matrix[element] += factor * moments_of_a[term]; });
    }
    if constexpr (finds_forces) {
      for_monomials_up_to(b.degree() - Fixed<1>{}, [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
        const double moment = moments_of_a[monomial_index(x, y, z)];
        slope_b[X] += (x + 1) * partner[monomial_index(x + 1, y, z)] * moment;
        slope_b[Y] += (y + 1) * partner[monomial_index(x, y + 1, z)] * moment;
        slope_b[Z] += (z + 1) * partner[monomial_index(x, y, z + 1)] * moment;
      });
    }
  }

  /// With t the offset from the product's centre, moving A turns a's polynomial p into
  /// 2 alpha (t + shift) p - grad p; likewise for B. The virial has another factor t + shift.
  template <class Degree, class Polynomial, class Moments, class Forces>
  KOKKOS_FORCEINLINE_FUNCTION void add_forces(Degree degree, const Polynomial& polynomial,
                                              const Moments& moments, const Vector3& slope_b,
                                              const Shifts& shifts, Forces& forces) const {
    // The integral of the density, differentiated along `down` if that is an axis, times the
    // offsets along `up` and `up_again`.
    const auto integral = [&](int down, int up, int up_again) PSAMMOS_INLINE_LAMBDA {
      const auto change = [&](int axis) PSAMMOS_INLINE_LAMBDA {
        return int{up == axis} + int{up_again == axis} - int{down == axis};
      };
      double sum = 0;
      for_monomials_up_to(degree, [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
        const int factor = down == X ? x : down == Y ? y : down == Z ? z : 1;
        if (factor == 0) return;
        sum += factor * polynomial[monomial_index(x, y, z)] *
               moments[monomial_index(x + change(X), y + change(Y), z + change(Z))];
      });
      return sum;
    };
    constexpr int none = -1;
    const double charge = integral(none, none, none);
    for_up_to(Fixed<2>{}, [&](int j) PSAMMOS_INLINE_LAMBDA {
      const double dipole = integral(none, j, none);
      const double on_a =
          2 * alpha_ * shifts.a[j] * charge - (integral(j, none, none) - slope_b[j]);
      const double on_b = 2 * beta_ * shifts.b[j] * charge - slope_b[j];
      forces[j] += on_a + 2 * alpha_ * dipole;
      forces[3 + j] += on_b + 2 * beta_ * dipole;
      if (!in_.with_virial) return;
      // The dipole's terms cancel, because alpha shifts.a + beta shifts.b = 0.
      for_up_to(Fixed<2>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        forces[first_virial_term + 3 * i + j] += 2 * (alpha_ + beta_) * integral(none, i, j) -
                                                 integral(j, i, none) + shifts.a[i] * on_a +
                                                 shifts.b[i] * on_b;
      });
    });
  }

  template <class Array, class Degree>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Array& polynomial, Degree degree, int level,
                                         double scale, double* stored) const {
    for_up_to(degree, [&](auto d) PSAMMOS_INLINE_LAMBDA {
      const int first = monomials_up_to(d - 1);
      const auto last = length_of(d) - length_of(d - Fixed<1>{}) - Fixed<1>{};
      if (in_.transforms.matrices == nullptr) {
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA {
          stored[first + k] = scale * polynomial[first + k];
        });
        return;
      }
      for (int m = 0; m <= last; ++m) {
        const double* row = in_.transforms.row(level, d, m);
        double sum = 0;
        for_up_to(last,
                  [&](int k) PSAMMOS_INLINE_LAMBDA { sum += row[k] * polynomial[first + k]; });
        stored[first + m] = scale * sum;
      }
    });
  }

  /// The transpose of `store`.
  template <class Degree, class Array>
  KOKKOS_FORCEINLINE_FUNCTION void load(const double* stored, Degree degree, int level,
                                        double scale, Array& moments) const {
    const int stored_degree = l_a_ + l_b_ + in_.polynomials.extra_degree;
    for_up_to(degree, [&](auto d) PSAMMOS_INLINE_LAMBDA {
      if (finds_forces && d > stored_degree) return;
      const int first = monomials_up_to(d - 1);
      const auto last = length_of(d) - length_of(d - Fixed<1>{}) - Fixed<1>{};
      if (in_.transforms.matrices == nullptr) {
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA {
          moments[first + k] = scale * stored[first + k];
        });
        return;
      }
      for (int m = 0; m <= last; ++m) {
        const double* row = in_.transforms.row(level, d, m);
        const double value = scale * stored[first + m];
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA { moments[first + k] += row[k] * value; });
      }
    });
  }

  const PairArguments& in_;
  int index_;
  Pair pair_;
  SetEntry set_a_;
  SetEntry set_b_;
  double alpha_;
  double beta_;
  LA l_a_;
  LB l_b_;
  const Op& op_;
};

}  // namespace psammos::grid::detail
