// All basis sets of a task list, flattened for the device.
#pragma once

#include <psammos/core/monomials.hpp>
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
  int first_function;
  int primitive_count;
  int first_primitive;
  int first_monomial;
  std::int64_t first_weight;

  KOKKOS_FUNCTION int monomials() const { return monomials_up_to(l_max); }
};

struct PrimitiveEntry {
  double exponent;
  /// The place of the exponent among all distinct ones.
  int rank;
};

/// A stretch of `BasisTables::nonzeros`.
struct Nonzeros {
  int begin;
  int end;
};

struct FunctionEntry {
  /// Within the kind; -1 if the function is in no set.
  int set;
  Nonzeros monomials;
};

struct BasisTables {
  BasisTables(const ExecutionSpace& space, const std::vector<BasisSet>& basis_sets);

  /// The weights of the monomials of one primitive in one function, counted within its set.
  KOKKOS_FUNCTION const double* weights_of(const SetEntry& set, int function, int primitive) const {
    return weights.data() + set.first_weight +
           std::int64_t{function * set.primitive_count + primitive} * set.monomials();
  }

  DeviceArray<const KindEntry> kinds;
  DeviceArray<const SetEntry> sets;
  DeviceArray<const PrimitiveEntry> primitives;
  DeviceArray<const double> weights;

  // Contractions are sparse. These list the monomials in each function, and the functions that
  // hold each monomial of a set.
  DeviceArray<const FunctionEntry> functions;
  DeviceArray<const Nonzeros> monomial_functions;
  DeviceArray<const int> nonzeros;

  int most_primitives = 1;
  int distinct_exponents = 0;
};

}  // namespace psammos::grid::detail
