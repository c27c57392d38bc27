// All basis sets of a task list, flattened for the device.
#pragma once

#include <psammos/core/monomials.hpp>
#include <psammos/core/workshop.hpp>
#include <psammos/grid/task_list.hpp>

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

  KOKKOS_FUNCTION int monomials() const { return monomials_up_to(l_max); }
};

struct PrimitiveEntry {
  double exponent;
  /// The place of the exponent among all distinct ones.
  int rank;
  int first_row;
};

/// The share of one monomial of a primitive in one of the atom's functions.
struct Weight {
  int function;
  int monomial;
  double value;
};

struct Weights {
  KOKKOS_FUNCTION const Weight* begin() const { return first; }
  KOKKOS_FUNCTION const Weight* end() const { return last; }

  const Weight* first;
  const Weight* last;
};

/// Where each basis set lies in the tables.
std::vector<KindEntry> kinds_of(const std::vector<BasisSet>& basis_sets);

struct BasisTables {
  BasisTables(const Workshop& space, const std::vector<BasisSet>& basis_sets);

  KOKKOS_FUNCTION const PrimitiveEntry& primitive(const SetEntry& set, int index) const {
    return primitives(set.first_primitive + index);
  }

  /// Those of a primitive in `count` functions from `first` on, counted within its set.
  KOKKOS_FUNCTION Weights weights_of(const PrimitiveEntry& primitive, int first, int count) const {
    const int row = primitive.first_row + first;
    return {weights.data() + row_starts(row), weights.data() + row_starts(row + count)};
  }

  DeviceArray<const SetEntry> sets;
  DeviceArray<const PrimitiveEntry> primitives;
  /// The set of each function, within its kind; -1 for none.
  DeviceArray<const int> function_sets;

  /// Contractions are sparse. These are the non-zero weights, in a row per primitive and function.
  DeviceArray<const Weight> weights;
  DeviceArray<const int> row_starts;

  int most_primitives = 1;
  int distinct_exponents = 0;
};

}  // namespace psammos::grid::detail
