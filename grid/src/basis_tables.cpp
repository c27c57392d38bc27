#include "basis_tables.hpp"

#include <algorithm>

namespace psammos::grid::detail {
namespace {

bool holds(const ShellSet& set, std::size_t function, int monomial) {
  if (monomial < monomials_up_to(set.l_min - 1)) return false;
  const std::size_t primitives = set.exponents.size();
  for (std::size_t p = 0; p < primitives; ++p) {
    const std::size_t row = function * primitives + p;
    if (set.contraction[row * monomials_up_to(set.l_max) + monomial] != 0) return true;
  }
  return false;
}

template <class Predicate>
Nonzeros append_those(int count, const Predicate& wanted, std::vector<int>& nonzeros) {
  const int begin = int(nonzeros.size());
  for (int i = 0; i < count; ++i) {
    if (wanted(i)) nonzeros.push_back(i);
  }
  return {begin, int(nonzeros.size())};
}

}  // namespace

BasisTables::BasisTables(const ExecutionSpace& space, const std::vector<BasisSet>& basis_sets) {
  std::vector<KindEntry> all_kinds;
  std::vector<SetEntry> all_sets;
  std::vector<double> exponents;
  std::vector<double> all_weights;
  std::vector<FunctionEntry> all_functions;
  std::vector<Nonzeros> all_monomials;
  std::vector<int> all_nonzeros;
  for (const BasisSet& basis : basis_sets) {
    const KindEntry kind{int(all_sets.size()), int(basis.sets.size()), int(all_functions.size())};
    all_kinds.push_back(kind);
    all_functions.resize(all_functions.size() + basis.function_count, {-1, {0, 0}});
    for (int s = 0; s < kind.set_count; ++s) {
      const ShellSet& set = basis.sets[s];
      all_sets.push_back({set.l_min, set.l_max, set.first_function, int(set.exponents.size()),
                          int(exponents.size()), int(all_monomials.size()),
                          std::int64_t(all_weights.size())});
      exponents.insert(exponents.end(), set.exponents.begin(), set.exponents.end());
      all_weights.insert(all_weights.end(), set.contraction.begin(), set.contraction.end());
      most_primitives = std::max(most_primitives, int(set.exponents.size()));
      const int monomials = monomials_up_to(set.l_max);
      for (int f = 0; f < set.function_count; ++f) {
        const auto in_function = [&](int m) { return holds(set, f, m); };
        all_functions[kind.first_function + set.first_function + f] = {
            s, append_those(monomials, in_function, all_nonzeros)};
      }
      for (int m = 0; m < monomials; ++m) {
        const auto has_monomial = [&](int f) { return holds(set, f, m); };
        all_monomials.push_back(append_those(set.function_count, has_monomial, all_nonzeros));
      }
    }
  }

  std::vector<double> distinct = exponents;
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  distinct_exponents = int(distinct.size());
  std::vector<PrimitiveEntry> all_primitives;
  for (const double exponent : exponents) {
    const auto place = std::lower_bound(distinct.begin(), distinct.end(), exponent);
    all_primitives.push_back({exponent, int(place - distinct.begin())});
  }

  kinds = upload(space, "psammos::grid::kinds", all_kinds);
  sets = upload(space, "psammos::grid::sets", all_sets);
  primitives = upload(space, "psammos::grid::primitives", all_primitives);
  weights = upload(space, "psammos::grid::contraction_weights", all_weights);
  functions = upload(space, "psammos::grid::functions", all_functions);
  monomial_functions = upload(space, "psammos::grid::monomial_functions", all_monomials);
  nonzeros = upload(space, "psammos::grid::contraction_nonzeros", all_nonzeros);
}

}  // namespace psammos::grid::detail
