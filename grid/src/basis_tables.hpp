// All basis sets of a task list, flattened for the device.
#pragma once

#include <psammos/core/monomials.hpp>
#include <psammos/core/workshop.hpp>
#include <psammos/grid/task_list.hpp>

#include "operator_terms.hpp"

namespace psammos::grid::detail {

struct KindEntry {
  int first_set;
  int set_count;
  int first_function;
};

struct SetEntry {
  int l_min;
  int l_max;
  /// Among the atom's functions.
  int first_function;
  int function_count;
  int first_primitive;
  /// In WeightTables, where each primitive has a row per function and then one per monomial.
  int first_row;
  int rows_per_primitive;
};

struct PrimitiveEntry {
  double exponent;
  /// The place of the exponent among all distinct ones.
  int rank;
};

/// The most that a set has under any operator.
inline int most_monomials(const ShellSet& set) {
  return monomials_up_to(set.l_max + highest_action_order);
}

/// Where each basis set lies in the tables.
std::vector<KindEntry> kinds_of(const std::vector<BasisSet>& basis_sets);

struct BasisTables {
  BasisTables(const Workshop& space, const std::vector<BasisSet>& basis_sets);

  KOKKOS_FUNCTION const PrimitiveEntry& primitive(const SetEntry& set, int index) const {
    return primitives(set.first_primitive + index);
  }

  DeviceArray<const SetEntry> sets;
  DeviceArray<const PrimitiveEntry> primitives;
  /// The set of each function, within its kind; -1 for none.
  DeviceArray<const int> function_sets;

  /// In one set.
  int most_functions = 0;
  int most_primitives = 1;
  int distinct_exponents = 0;
};

}  // namespace psammos::grid::detail
