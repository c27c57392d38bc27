// The coefficient stage for small shells: a thread takes a pair, and all loops over monomials are
// unrolled, so that its arrays can stay in registers.
#pragma once

#include "shell_pair.hpp"

namespace psammos::grid::detail {

/// Calls body(i, j, k) for the monomials of degrees l_min to L.
template <int L, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_shell(int l_min, const Body& body) {
  for_up_to(Fixed<L>{}, [&](auto l) PSAMMOS_INLINE_LAMBDA {
    if (l >= l_min) for_monomials_of(l, body);
  });
}

/// One shell's monomials as polynomials about a product's centre.
template <int L>
class ShellExpansion {
 public:
  /// `shift` leads from the shell's centre to the product's.
  KOKKOS_FORCEINLINE_FUNCTION explicit ShellExpansion(const Vector3& shift) {
    for_up_to(Fixed<2>{}, [&](int axis) PSAMMOS_INLINE_LAMBDA {
      table_[axis][0][0] = 1;
      for_up_to(Fixed<L - 1>{}, [&](auto power) PSAMMOS_INLINE_LAMBDA {
        const double* terms = table_[axis][power];
        double* raised = table_[axis][power + 1];
        for_up_to(power, [&](int k) PSAMMOS_INLINE_LAMBDA {
          raised[k] = k > 0 ? shift[axis] * terms[k] + terms[k - 1] : shift[axis] * terms[k];
        });
        raised[power + 1] = 1;
      });
    });
  }

  /// Calls body(x, y, z, coefficient) for the terms that monomial (i, j, k) turns into.
  template <class I, class J, class K, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_terms(I i, J j, K k, const Body& body) const {
    for_up_to(i, [&](int x) PSAMMOS_INLINE_LAMBDA {
      for_up_to(j, [&](int y) PSAMMOS_INLINE_LAMBDA {
        const double xy = table_[X][i][x] * table_[Y][j][y];
        for_up_to(k, [&](int z) PSAMMOS_INLINE_LAMBDA { body(x, y, z, xy * table_[Z][k][z]); });
      });
    });
  }

 private:
  /// [axis][power about the shell's centre][power about the product's]
  double table_[3][L + 1][L + 1] = {};
};

struct ByPowers {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int x, int y, int z) const {
    return terms[monomial_index(x, y, z)];
  }

  const double* terms;
};

template <PairJob Job, int LA, int LB>
class SmallPair : ShellPair {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SmallPair(const PairArguments& arguments, int place)
      : ShellPair(arguments, place) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    Matrix density = {};
    Matrix sums = {};
    double force_sums[force_terms] = {};
    if constexpr (uses_density<Job>) decontract(density);
    for (int i = 0; i < pair.product_count; ++i) do_product(product(i), density, sums, force_sums);
    if constexpr (uses_moments<Job>) copy_out(sums, matrix());
    if constexpr (finds_forces<Job>) copy_out(force_sums, forces());
  }

 private:
  static constexpr int degree = LA + LB;
  static constexpr int moment_degree = finds_forces<Job> ? degree + 2 : degree;
  static constexpr int row_length = monomials_up_to(LB);
  /// [monomial of a][monomial of b]
  using Matrix = double[monomials_up_to(LA) * row_length];
  using Polynomial = double[monomials_up_to(degree)];
  using Moments = double[monomials_up_to(moment_degree)];

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_out(const double (&from)[Size], double* to) {
    for_up_to(Fixed<Size - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA { to[i] = from[i]; });
  }

  /// With the block's weight.
  KOKKOS_FORCEINLINE_FUNCTION void decontract(Matrix& density) const {
    const Block block = in.blocks[pair.block].layout;
    for (int term = 0; term < in.weights.terms; ++term) {
      const Weights of_b = weights_of_b(term).of_all_functions();
      for (const Weight in_a : weights_of_a(term).of_all_functions()) {
        const double* row = in.density + block.element(in_a.function, 0);
        for (const Weight in_b : of_b) {
          density[in_a.monomial * row_length + in_b.monomial] +=
              block.weight() * in_a.value * in_b.value * row[in_b.function * block.stride_b()];
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void do_product(const Product& product, const Matrix& density,
                                              Matrix& sums,
                                              double (&force_sums)[force_terms]) const {
    Polynomial polynomial = {};
    Moments moments = {};
    Vector3 slope_b{0, 0, 0};
    if constexpr (uses_moments<Job>) load(product, moments);
    const ShellExpansion<LA> of_a(product.shift_a);
    const ShellExpansion<LB> of_b(product.shift_b);
    for_shell<LA>(l_min_a(), [&](auto i, auto j, auto k) PSAMMOS_INLINE_LAMBDA {
      this->do_row(of_a, of_b, i, j, k, density, polynomial, moments, sums, slope_b);
    });
    if constexpr (!uses_moments<Job>) store(polynomial, product);
    if constexpr (finds_forces<Job>) {
      const auto for_terms = [](const auto& body) PSAMMOS_INLINE_LAMBDA {
        for_monomials_up_to(Fixed<degree>{}, body);
      };
      add_forces(product, for_terms, ByPowers{polynomial}, ByPowers{moments}, slope_b, force_sums);
    }
  }

  /// Monomial (i, j, k) of a with all of b.
  template <class I, class J, class K>
  KOKKOS_FORCEINLINE_FUNCTION void do_row(const ShellExpansion<LA>& of_a,
                                          const ShellExpansion<LB>& of_b, I i, J j, K k,
                                          const Matrix& density, Polynomial& polynomial,
                                          const Moments& moments, Matrix& sums,
                                          Vector3& slope_b) const {
    const int row = monomial_index(i, j, k) * row_length;
    // The row's density-weighted sum over b, and the moments of a times each monomial.
    double partner[row_length] = {};
    double moments_of_a[row_length] = {};
    const auto for_terms_of_b = [&](const auto& body) PSAMMOS_INLINE_LAMBDA {
      for_shell<LB>(l_min_b(), [&](auto bi, auto bj, auto bk) PSAMMOS_INLINE_LAMBDA {
        of_b.for_terms(bi, bj, bk, [&](int x, int y, int z, double factor) PSAMMOS_INLINE_LAMBDA {
          body(row + monomial_index(bi, bj, bk), monomial_index(x, y, z), factor);
        });
      });
    };

    if constexpr (uses_density<Job>) {
      for_terms_of_b([&](int element, int term, double factor)
                         PSAMMOS_INLINE_LAMBDA { partner[term] += factor * density[element]; });
    }
    of_a.for_terms(i, j, k, [&](int ax, int ay, int az, double factor) PSAMMOS_INLINE_LAMBDA {
      for_monomials_up_to(Fixed<LB>{}, [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
        const int term = monomial_index(x, y, z);
        const int whole = monomial_index(ax + x, ay + y, az + z);
        if (uses_density<Job>) polynomial[whole] += factor * partner[term];
        if (uses_moments<Job>) moments_of_a[term] += factor * moments[whole];
      });
    });
    if constexpr (uses_moments<Job>) {
      for_terms_of_b([&](int element, int term, double factor)
                         PSAMMOS_INLINE_LAMBDA { sums[element] += factor * moments_of_a[term]; });
    }
    if constexpr (finds_forces<Job>) {
      for_monomials_up_to(Fixed<LB - 1>{}, [&](int x, int y, int z) PSAMMOS_INLINE_LAMBDA {
        const double moment = moments_of_a[monomial_index(x, y, z)];
        slope_b[X] += (x + 1) * partner[monomial_index(x + 1, y, z)] * moment;
        slope_b[Y] += (y + 1) * partner[monomial_index(x, y + 1, z)] * moment;
        slope_b[Z] += (z + 1) * partner[monomial_index(x, y, z + 1)] * moment;
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Polynomial& polynomial,
                                         const Product& product) const {
    for_up_to(Fixed<degree>{}, [&](auto d) PSAMMOS_INLINE_LAMBDA {
      if (d > stored_degree()) return;
      const int first = monomials_up_to(d - 1);
      constexpr Fixed<monomials_of(decltype(d){}) - 1> last;
      if (in.transforms.matrices == nullptr) {
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA {
          product.stored[first + k] = product.prefactor * polynomial[first + k];
        });
        return;
      }
      for (int m = 0; m <= last; ++m) {
        const double* row = in.transforms.row(product.level, d, m);
        double sum = 0;
        for_up_to(last,
                  [&](int k) PSAMMOS_INLINE_LAMBDA { sum += row[k] * polynomial[first + k]; });
        product.stored[first + m] = product.prefactor * sum;
      }
    });
  }

  /// The transpose of `store`.
  KOKKOS_FORCEINLINE_FUNCTION void load(const Product& product, Moments& moments) const {
    for_up_to(Fixed<moment_degree>{}, [&](auto d) PSAMMOS_INLINE_LAMBDA {
      if (d > degree && d > stored_degree()) return;
      const int first = monomials_up_to(d - 1);
      constexpr Fixed<monomials_of(decltype(d){}) - 1> last;
      if (in.transforms.matrices == nullptr) {
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA {
          moments[first + k] = product.prefactor * product.stored[first + k];
        });
        return;
      }
      for (int m = 0; m <= last; ++m) {
        const double* row = in.transforms.row(product.level, d, m);
        const double value = product.prefactor * product.stored[first + m];
        for_up_to(last, [&](int k) PSAMMOS_INLINE_LAMBDA { moments[first + k] += row[k] * value; });
      }
    });
  }
};

template <PairJob Job, int LA, int LB>
struct SmallPairs {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    SmallPair<Job, LA, LB>(arguments, members[i]).run();
  }

  PairArguments arguments;
  const int* members;
};

template <PairJob Job>
void run_small_pairs(const ExecutionSpace& space, const PairArguments& arguments,
                     const PairClass& pairs, PairLauncher& launcher) {
  with_fixed<0, highest_small_l>(pairs.l_a, [&]<int LA>(Fixed<LA>) {
    with_fixed<0, highest_small_l>(pairs.l_b, [&]<int LB>(Fixed<LB>) {
      launcher.launch(space, pairs.count, SmallPairs<Job, LA, LB>{arguments, pairs.members});
    });
  });
}

}  // namespace psammos::grid::detail
