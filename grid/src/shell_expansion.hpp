// One shell's monomials, with an operator applied, as polynomials about a product's centre; and
// the small arrays that the coefficient stage works in.
#pragma once

#include "operator_terms.hpp"

namespace psammos::grid::detail {

template <int Size>
struct LocalArray {
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int i) { return values[i]; }
  KOKKOS_FORCEINLINE_FUNCTION double operator[](int i) const { return values[i]; }
  double values[Size];
};

struct StridedArray {
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int i) const {
    return values[on_gpu ? i * stride : i];
  }
  double* values;
  std::int64_t stride;
};

/// Hands out zeroed arrays: local ones where the size is known at compile time, and otherwise
/// parts of the thread's workspace, which on a GPU is interleaved with that of other threads.
/// What is taken from a copy of the arena is given back when the copy goes.
struct Arena {
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION static LocalArray<Size> take(Fixed<Size>) {
    return {};
  }

  KOKKOS_FUNCTION StridedArray take(int size) {
    const StridedArray array = rest;
    for (int i = 0; i < size; ++i) array[i] = 0;
    rest.values = &rest[size];
    return array;
  }

  StridedArray rest;
};

KOKKOS_FORCEINLINE_FUNCTION int length_of(int degree) { return monomials_up_to(degree); }

template <int Degree>
KOKKOS_FORCEINLINE_FUNCTION auto length_of(Fixed<Degree>) {
  return Fixed<monomials_up_to(Degree)>{};
}

/// Calls body(i, j, k) for the monomials of degrees l_min to l_max.
template <class L, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_shell(int l_min, L l_max, const Body& body) {
  for_up_to(l_max, [&](auto l) PSAMMOS_INLINE_LAMBDA {
    if (l >= l_min) for_monomials_of(l, body);
  });
}

/// Monomials and actions both split into one factor per axis, so three tables of polynomials in
/// one variable hold everything.
template <class L, class ActionType>
class ShellExpansion {
  KOKKOS_FORCEINLINE_FUNCTION static auto row_length(L l) {
    return l + ActionType::highest_order() + Fixed<1>{};
  }
  KOKKOS_FORCEINLINE_FUNCTION static auto table_size(L l) {
    return Fixed<3>{} * (l + Fixed<1>{}) * row_length(l);
  }

 public:
  /// `shift` leads from the shell's centre to the product's.
  KOKKOS_FORCEINLINE_FUNCTION ShellExpansion(Arena& arena, L l, const ActionType& action,
                                             double exponent, const Vector3& shift)
      : l_(l), action_(action), table_(arena.take(table_size(l))) {
    for_up_to(Fixed<2>{}, [&](auto axis) PSAMMOS_INLINE_LAMBDA {
      for_up_to(l, [&](auto power) PSAMMOS_INLINE_LAMBDA {
        table_[at(axis, power, power)] = 1;
        for_up_to(power - Fixed<1>{}, [&](auto k) PSAMMOS_INLINE_LAMBDA {
          const double shifted = shift[int{axis}] * table_[at(axis, power - 1, k)];
          table_[at(axis, power, k)] =
              k > 0 ? shifted + table_[at(axis, power - 1, k - 1)] : shifted;
        });
      });
      for_up_to(action.order(axis) - Fixed<1>{}, [&](auto step) PSAMMOS_INLINE_LAMBDA {
        for_up_to(l, [&](auto power) PSAMMOS_INLINE_LAMBDA {
          this->act(axis, power, step, exponent, shift[int{axis}]);
        });
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION auto degree() const { return l_ + action_.order(); }

  /// Calls body(x, y, z, coefficient) for the terms that monomial (i, j, k) turns into.
  template <class I, class J, class K, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_terms(I i, J j, K k, const Body& body) const {
    for_up_to(i + action_.order(Fixed<0>{}), [&](auto x) PSAMMOS_INLINE_LAMBDA {
      for_up_to(j + action_.order(Fixed<1>{}), [&](auto y) PSAMMOS_INLINE_LAMBDA {
        const double xy = table_[at(0, i, x)] * table_[at(1, j, y)];
        for_up_to(k + action_.order(Fixed<2>{}),
                  [&](auto z) PSAMMOS_INLINE_LAMBDA { body(x, y, z, xy * table_[at(2, k, z)]); });
      });
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int at(int axis, int power, int k) const {
    return (axis * (l_ + 1) + power) * row_length(l_) + k;
  }

  /// With t + shift the offset from the shell's centre, differentiating p(t) times the Gaussian
  /// turns p into p' - 2 exponent (t + shift) p.
  template <class Power, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void act(int axis, Power power, Step step, double exponent,
                                       double shift) {
    const bool differentiates = step < action_.derivatives_along(axis);
    const auto degree = power + step + Fixed<1>{};
    double below = 0;
    for_up_to(degree, [&](int k) PSAMMOS_INLINE_LAMBDA {
      double& entry = table_[at(axis, power, k)];
      const double times_offset = below + shift * entry;
      const double slope = k < degree ? (k + 1) * table_[at(axis, power, k + 1)] : 0;
      below = entry;
      entry = differentiates ? slope - 2 * exponent * times_offset : times_offset;
    });
  }

  L l_;
  ActionType action_;
  decltype(Arena().take(table_size(L()))) table_;
};

}  // namespace psammos::grid::detail
