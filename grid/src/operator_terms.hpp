// Every operator as a short sum of products (something done to a) (something done to b).
#pragma once

#include <psammos/core/lattice.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/grid/operators.hpp>

namespace psammos::grid::detail {

/// Differentiates a function, then perhaps multiplies it by one offset from its own centre.
struct Action {
  Index3 derivatives{};
  int offset_axis = -1;

  /// How much the action raises the power of one variable, and the whole degree.
  KOKKOS_FUNCTION int order(int axis) const {
    return derivatives[axis] + (axis == offset_axis ? 1 : 0);
  }
  KOKKOS_FUNCTION int order() const { return order(0) + order(1) + order(2); }
  KOKKOS_FUNCTION static int highest_order() { return 2; }
  KOKKOS_FUNCTION int derivatives_along(int axis) const { return derivatives[axis]; }
};

struct OperatorTerms {
  struct Term {
    double weight = 0;
    Action a;
    Action b;
  };

  Triple<Term> terms{};
  int count = 0;
  bool times_exponent_a = false;

  KOKKOS_FUNCTION int order() const { return terms[0].a.order() + terms[0].b.order(); }

  /// Calls body(weight, action on a, action on b).
  template <class Body>
  KOKKOS_FUNCTION void for_each(double exponent_a, const Body& body) const {
    for (int t = 0; t < count; ++t) {
      body(terms[t].weight * (times_exponent_a ? exponent_a : 1), terms[t].a, terms[t].b);
    }
  }
};

/// Throws if `op` is none of the 35.
OperatorTerms terms_of(Operator op);

// The two operators that every SCF uses, with the same interface but known at compile time.

/// The derivative along Axis, or nothing if Axis is -1.
template <int Axis>
struct FixedAction {
  KOKKOS_FUNCTION static Fixed<(Axis < 0 ? 0 : 1)> order() { return {}; }
  KOKKOS_FUNCTION static auto highest_order() { return order(); }
  KOKKOS_FUNCTION static int derivatives_along(int axis) { return axis == Axis ? 1 : 0; }

  template <int Along>
  KOKKOS_FUNCTION static Fixed<(Along == Axis ? 1 : 0)> order(Fixed<Along>) {
    return {};
  }
};

struct PlainProduct {
  KOKKOS_FUNCTION static Fixed<0> order() { return {}; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(double /*exponent_a*/, const Body& body) const {
    body(1.0, FixedAction<-1>{}, FixedAction<-1>{});
  }
};

struct GradientProduct {
  KOKKOS_FUNCTION static Fixed<2> order() { return {}; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(double /*exponent_a*/, const Body& body) const {
    body(0.5, FixedAction<0>{}, FixedAction<0>{});
    body(0.5, FixedAction<1>{}, FixedAction<1>{});
    body(0.5, FixedAction<2>{}, FixedAction<2>{});
  }
};

}  // namespace psammos::grid::detail
