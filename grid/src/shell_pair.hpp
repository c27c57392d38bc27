// What the two kernels of the coefficient stage share. For a pair of primitive shells, both turn
// a density block into polynomials about the products' centres, or moments into a matrix over
// monomials, forces and the virial.
#pragma once

#include "contraction.hpp"
#include "pair_launcher.hpp"

namespace psammos::grid::detail {

enum class PairJob { coefficients, matrix, matrix_and_forces };

template <PairJob Job>
inline constexpr bool uses_density = Job != PairJob::matrix;
template <PairJob Job>
inline constexpr bool uses_moments = Job != PairJob::coefficients;
template <PairJob Job>
inline constexpr bool finds_forces = Job == PairJob::matrix_and_forces;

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
  const SetEntry* sets;
  const PrimitiveEntry* primitives;
  OperatorWeights weights;
  const BlockEntry* blocks;
  const Pair* pairs;
  const Image* images;
  StepTransforms transforms;
  Polynomials polynomials;
  const double* density;
  const std::int64_t* first_elements = nullptr;
  double* pair_matrices = nullptr;
  double* pair_forces = nullptr;
  bool with_virial = false;
};

/// Pairs with the same two l_max, here as the operator has raised them.
struct PairClass {
  int l_a;
  int l_b;
  const int* members;
  std::int64_t count;
};

// The highest l of a small pair. Builds that only check the code lower it, since the kernels for
// d shells take minutes to compile.
#ifndef PSAMMOS_UNROLLED_L
#define PSAMMOS_UNROLLED_L 2
#endif
inline constexpr int highest_small_l = PSAMMOS_UNROLLED_L;

/// Each job is compiled in a file of its own, since they take long.
template <PairJob Job>
void run_small_pairs(const ExecutionSpace& space, const PairArguments& arguments,
                     const PairClass& pairs, PairLauncher& launcher);

/// No set has more than `most_functions`.
template <PairJob Job>
void run_large_pairs(const ExecutionSpace& space, const PairArguments& arguments,
                     const PairClass& pairs, int most_functions, PairLauncher& launcher);

struct PrimitiveShell {
  KOKKOS_FORCEINLINE_FUNCTION PrimitiveShell(const PairArguments& in, int set_index, int primitive)
      : set(in.sets[set_index]),
        exponent(in.primitives[set.first_primitive + primitive].exponent) {}

  SetEntry set;
  double exponent;
};

/// One of a pair's images.
struct Product {
  /// From the two shells' centres to the product's.
  Vector3 shift_a;
  Vector3 shift_b;
  double prefactor;
  int level;
  /// The coefficients or moments, as the grid stage has them.
  double* stored;
};

struct ShellPair {
  KOKKOS_FORCEINLINE_FUNCTION ShellPair(const PairArguments& arguments, int place)
      : in(arguments),
        index(place),
        pair(in.pairs[index]),
        a(in, pair.set_a, pair.primitive_a),
        b(in, pair.set_b, pair.primitive_b) {}

  KOKKOS_FORCEINLINE_FUNCTION PrimitiveWeights weights_of_a(int term) const {
    return in.weights.a.of(term, a.set, pair.primitive_a);
  }
  KOKKOS_FORCEINLINE_FUNCTION PrimitiveWeights weights_of_b(int term) const {
    return in.weights.b.of(term, b.set, pair.primitive_b);
  }

  KOKKOS_FORCEINLINE_FUNCTION int l_min_a() const { return in.weights.a.l_min(a.set); }
  KOKKOS_FORCEINLINE_FUNCTION int l_min_b() const { return in.weights.b.l_min(b.set); }

  /// It can be below the sum of the raised l, if each term of the operator raises only one.
  KOKKOS_FORCEINLINE_FUNCTION int stored_degree() const {
    return a.set.l_max + b.set.l_max + in.polynomials.extra_degree;
  }

  /// [monomial of a][monomial of b]
  KOKKOS_FORCEINLINE_FUNCTION double* matrix() const {
    return in.pair_matrices + in.first_elements[index];
  }
  KOKKOS_FORCEINLINE_FUNCTION double* forces() const {
    return in.pair_forces + std::int64_t{index} * force_terms;
  }

  KOKKOS_FORCEINLINE_FUNCTION Product product(int i) const {
    const Image image = in.images[pair.first_product + i];
    const double alpha = a.exponent;
    const double beta = b.exponent;
    const double exponent = alpha + beta;
    const Vector3 origin{0, 0, 0};
    return {add(origin, image.separation, beta / exponent),
            add(origin, image.separation, -alpha / exponent),
            std::exp(-alpha * beta / exponent * dot(image.separation, image.separation)),
            image.level, in.polynomials.of(pair.first_product + i, a.set.l_max + b.set.l_max)};
  }

  /// With t the offset from the product's centre, moving A turns a's polynomial p into
  /// 2 alpha (t + shift) p - grad p; likewise for B. The virial has another factor t + shift.
  ///
  /// `slope_b` has the integrals of the density with only b's polynomial differentiated, and
  /// for_terms(body) calls body(x, y, z) for the polynomial's terms. Threads may share out both.
  /// The polynomial and the moments are functions of the three powers.
  template <class ForTerms, class Polynomial, class Moments>
  KOKKOS_FORCEINLINE_FUNCTION void add_forces(const Product& product, const ForTerms& for_terms,
                                              const Polynomial& polynomial, const Moments& moments,
                                              const Vector3& slope_b,
                                              double (&forces)[force_terms]) const {
    // One term's integral, differentiated along `down` if that is an axis, times the offsets along
    // `up` and `up_again`.
    constexpr int none = -1;
    const auto add_integral = [&](double& sum, int x, int y, int z, int down, int up,
                                  int up_again) PSAMMOS_INLINE_LAMBDA {
      const auto change = [&](int axis) PSAMMOS_INLINE_LAMBDA {
        return int{up == axis} + int{up_again == axis} - int{down == axis};
      };
      const int factor = down == X ? x : down == Y ? y : down == Z ? z : 1;
      if (factor == 0) return;
      sum += factor * polynomial(x, y, z) * moments(x + change(X), y + change(Y), z + change(Z));
    };
    constexpr Fixed<2> last_axis;
    double charge = 0;
    double dipole[3] = {};
    double slope[3] = {};
    for_terms([&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
      add_integral(charge, x, y, z, none, none, none);
      for_up_to(last_axis, [&](int j) PSAMMOS_INLINE_LAMBDA {
        add_integral(dipole[j], x, y, z, none, j, none);
        add_integral(slope[j], x, y, z, j, none, none);
      });
    });
    const double alpha = a.exponent;
    const double beta = b.exponent;
    double on_a[3];
    double on_b[3];
    for_up_to(last_axis, [&](int j) PSAMMOS_INLINE_LAMBDA {
      on_a[j] = 2 * alpha * product.shift_a[j] * charge - (slope[j] - slope_b[j]);
      on_b[j] = 2 * beta * product.shift_b[j] * charge - slope_b[j];
      forces[j] += on_a[j] + 2 * alpha * dipole[j];
      forces[3 + j] += on_b[j] + 2 * beta * dipole[j];
    });
    if (!in.with_virial) return;

    const auto for_axis_pairs = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
      for_up_to(Fixed<8>{}, [&](int both) PSAMMOS_INLINE_LAMBDA { body(both / 3, both % 3); });
    };
    double spread[3][3] = {};
    double strain[3][3] = {};
    for_terms([&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
      for_axis_pairs([&](int i, int j) PSAMMOS_INLINE_LAMBDA {
        if (i <= j) add_integral(spread[i][j], x, y, z, none, i, j);
        add_integral(strain[i][j], x, y, z, j, i, none);
      });
    });
    // The dipole's terms cancel, because alpha shift_a + beta shift_b = 0.
    for_axis_pairs([&](int i, int j) PSAMMOS_INLINE_LAMBDA {
      forces[first_virial_term + 3 * i + j] +=
          2 * (alpha + beta) * spread[smaller(i, j)][larger(i, j)] - strain[i][j] +
          product.shift_a[i] * on_a[j] + product.shift_b[i] * on_b[j];
    });
  }

  const PairArguments& in;
  int index;
  Pair pair;
  PrimitiveShell a;
  PrimitiveShell b;
};

}  // namespace psammos::grid::detail
