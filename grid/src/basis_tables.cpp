#include "basis_tables.hpp"

#include <algorithm>

namespace psammos::grid::detail {
namespace {

std::vector<double> distinct_exponents_of(const std::vector<BasisSet>& basis_sets) {
  std::vector<double> exponents;
  for (const BasisSet& basis : basis_sets) {
    for (const ShellSet& set : basis.sets) {
      exponents.insert(exponents.end(), set.exponents.begin(), set.exponents.end());
    }
  }
  std::ranges::sort(exponents);
  exponents.erase(std::unique(exponents.begin(), exponents.end()), exponents.end());
  return exponents;
}

}  // namespace

std::vector<KindEntry> kinds_of(const std::vector<BasisSet>& basis_sets) {
  std::vector<KindEntry> kinds;
  int sets = 0;
  int functions = 0;
  for (const BasisSet& basis : basis_sets) {
    kinds.push_back({sets, int(basis.sets.size()), functions});
    sets += kinds.back().set_count;
    functions += basis.function_count;
  }
  return kinds;
}

BasisTables::BasisTables(const Workshop& space, const std::vector<BasisSet>& basis_sets) {
  const std::vector<double> distinct = distinct_exponents_of(basis_sets);
  distinct_exponents = int(distinct.size());
  std::vector<SetEntry> all_sets;
  std::vector<PrimitiveEntry> all_primitives;
  std::vector<int> all_functions;
  int rows = 0;
  for (const BasisSet& basis : basis_sets) {
    const auto functions = all_functions.insert(all_functions.end(), basis.function_count, -1);
    for (int s = 0; s < int(basis.sets.size()); ++s) {
      const ShellSet& set = basis.sets[s];
      all_sets.push_back({set.l_min, set.l_max, set.first_function, set.function_count,
                          int(all_primitives.size()), rows,
                          set.function_count + most_monomials(set)});
      rows += int(set.exponents.size()) * all_sets.back().rows_per_primitive;
      std::fill_n(functions + set.first_function, set.function_count, s);
      most_functions = std::max(most_functions, set.function_count);
      most_primitives = std::max(most_primitives, int(set.exponents.size()));
      for (const double exponent : set.exponents) {
        const auto place = std::ranges::lower_bound(distinct, exponent);
        all_primitives.push_back({*place, int(place - distinct.begin())});
      }
    }
  }
  sets = upload(space, "psammos::grid::sets", all_sets);
  primitives = upload(space, "psammos::grid::primitives", all_primitives);
  function_sets = upload(space, "psammos::grid::function_sets", all_functions);
}

}  // namespace psammos::grid::detail
