#include "weight_tables.hpp"

#include <span>

namespace psammos::grid::detail {
namespace {

/// Adds a monomial's image under `action` to the polynomial `to`. Differentiating u^n times the
/// Gaussian gives n u^(n-1) - 2 exponent u^(n+1).
// NOLINTNEXTLINE(misc-no-recursion): one level per derivative
void add_image(Action action, double exponent, Index3 powers, double value, std::span<double> to) {
  for (int axis = 0; axis < 3; ++axis) {
    if (action.derivatives[axis] == 0) continue;
    --action.derivatives[axis];
    const int power = powers[axis]--;
    if (power > 0) add_image(action, exponent, powers, power * value, to);
    powers[axis] = power + 1;
    return add_image(action, exponent, powers, -2 * exponent * value, to);
  }
  if (action.offset_axis >= 0) ++powers[action.offset_axis];
  to[monomial_index(powers[0], powers[1], powers[2])] += value;
}

struct Rows {
  void append(const ShellSet& set, std::size_t primitive, const Action& action, double factor) {
    const int length = monomials_up_to(set.l_max + action.order());
    dense.assign(std::size_t(set.function_count) * length, 0.0);
    const auto polynomial_of = [&](int function) {
      return std::span(dense).subspan(std::size_t(function) * length, length);
    };
    for (int f = 0; f < set.function_count; ++f) {
      const double* given =
          &set.contraction[(f * set.exponents.size() + primitive) * monomials_up_to(set.l_max)];
      for (int l = set.l_min; l <= set.l_max; ++l) {
        for_monomials_of(l, [&](int i, int j, int k) {
          const double value = factor * given[monomial_index(i, j, k)];
          if (value != 0)
            add_image(action, set.exponents[primitive], {i, j, k}, value, polynomial_of(f));
        });
      }
    }
    const auto keep = [&](int function, int monomial) {
      const double value = polynomial_of(function)[monomial];
      if (value != 0) weights.push_back({set.first_function + function, monomial, value});
    };
    for (int f = 0; f < set.function_count; ++f) {
      for (int m = 0; m < length; ++m) keep(f, m);
      starts.push_back(int(weights.size()));
    }
    for (int m = 0; m < most_monomials(set); ++m) {
      for (int f = 0; m < length && f < set.function_count; ++f) keep(f, m);
      starts.push_back(int(weights.size()));
    }
  }

  void append(const std::vector<BasisSet>& basis_sets, const Action& action, double factor,
              bool times_exponent) {
    for (const BasisSet& basis : basis_sets) {
      for (const ShellSet& set : basis.sets) {
        for (std::size_t p = 0; p < set.exponents.size(); ++p)
          append(set, p, action, times_exponent ? factor * set.exponents[p] : factor);
      }
    }
  }

  std::vector<Weight> weights;
  std::vector<int> starts{0};
  std::vector<double> dense;
};

}  // namespace

WeightTables::WeightTables(const Workshop& space, const std::vector<BasisSet>& basis_sets,
                           Operator op) {
  const OperatorTerms sum = terms_of(op);
  Rows rows;
  int order_a = 0;
  int order_b = 0;
  for (const OperatorTerms::Term& term : sum.terms) {
    rows.append(basis_sets, term.a, term.weight, sum.times_exponent_a);
    rows.append(basis_sets, term.b, 1, false);
    order_a = larger(order_a, term.a.order());
    order_b = larger(order_b, term.b.order());
  }
  weights_ = upload(space, "psammos::grid::contraction_weights", rows.weights);
  row_starts_ = upload(space, "psammos::grid::contraction_rows", rows.starts);
  const int rows_per_term = int(rows.starts.size() - 1) / int(sum.terms.size());
  view_ = {{weights_.data(), row_starts_.data(), rows_per_term, order_a},
           {weights_.data(), row_starts_.data() + rows_per_term / 2, rows_per_term, order_b},
           int(sum.terms.size())};
}

}  // namespace psammos::grid::detail
