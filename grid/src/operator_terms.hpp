// Every operator as a short sum of products (something done to a) (something done to b).
#pragma once

#include <psammos/core/lattice.hpp>
#include <psammos/grid/operators.hpp>
#include <vector>

namespace psammos::grid::detail {

/// Differentiates a function, then perhaps multiplies it by one offset from its own centre.
struct Action {
  /// How much the action raises the degree.
  int order() const {
    return derivatives[0] + derivatives[1] + derivatives[2] + int{offset_axis >= 0};
  }

  Index3 derivatives{};
  int offset_axis = -1;
};

inline constexpr int highest_action_order = 2;

struct OperatorTerms {
  struct Term {
    double weight = 0;
    Action a;
    Action b;
  };

  int order() const { return terms[0].a.order() + terms[0].b.order(); }

  std::vector<Term> terms;
  bool times_exponent_a = false;
};

/// Throws if `op` is none of the 35.
OperatorTerms terms_of(Operator op);

}  // namespace psammos::grid::detail
