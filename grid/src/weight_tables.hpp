// The contracted functions, with an operator applied, as sums of monomials times primitives. An
// operator only changes these weights and raises l, so no kernel knows of it.
#pragma once

#include <psammos/core/integers.hpp>

#include "basis_tables.hpp"

namespace psammos::grid::detail {

/// The share of one monomial of a primitive in one of the atom's functions.
struct alignas(16) Weight {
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

/// The weights that are not zero, of one primitive in one term of the operator.
struct PrimitiveWeights {
  /// In `count` functions from `first` on, counted within the set.
  KOKKOS_FUNCTION Weights of_functions(int first, int count) const {
    return {weights + row_starts[first], weights + row_starts[first + count]};
  }
  KOKKOS_FUNCTION Weights of_all_functions() const { return of_functions(0, function_count); }
  KOKKOS_FUNCTION Weights of_monomial(int monomial) const {
    return of_functions(function_count + monomial, 1);
  }

  const Weight* weights;
  const int* row_starts;
  int function_count;
};

/// What the operator does to one of a pair's two shells.
struct SideWeights {
  KOKKOS_FUNCTION PrimitiveWeights of(int term, const SetEntry& set, int primitive) const {
    const int first_row = term * rows_per_term + set.first_row + primitive * set.rows_per_primitive;
    return {weights, row_starts + first_row, set.function_count};
  }

  KOKKOS_FUNCTION int l_min(const SetEntry& set) const { return larger(set.l_min - order, 0); }
  KOKKOS_FUNCTION int l_max(const SetEntry& set) const { return set.l_max + order; }

  const Weight* weights;
  const int* row_starts;
  int rows_per_term;
  /// The highest among the terms.
  int order;
};

struct OperatorWeights {
  SideWeights a;
  SideWeights b;
  int terms;
};

class WeightTables {
 public:
  WeightTables(const Workshop& space, const std::vector<BasisSet>& basis_sets, Operator op);

  const OperatorWeights& view() const { return view_; }

 private:
  DeviceArray<const Weight> weights_;
  DeviceArray<const int> row_starts_;
  OperatorWeights view_{};
};

}  // namespace psammos::grid::detail
