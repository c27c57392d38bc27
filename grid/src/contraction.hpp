// Sums over the pairs of each block.
#pragma once

#include <psammos/grid/plan.hpp>

#include "pair_index.hpp"
#include "weight_tables.hpp"

namespace psammos::grid::detail {

/// Per pair: the force on a, the force on b, and the virial.
inline constexpr int force_terms = 15;
inline constexpr int first_virial_term = 6;

/// Where the pairs' matrices over monomials lie, one after the other.
struct PairMatrices {
  /// Blocks.
  PairMatrices(const Workshop& space, const PairIndex& index, const OperatorWeights& weights);

  DeviceArray<const std::int64_t> first_elements;
  std::int64_t size;
};

/// From the pairs' matrices to the blocks over contracted functions.
void contract_blocks(const ExecutionSpace& space, const PairIndex& index,
                     const OperatorWeights& weights, const PairMatrices& layout,
                     const ConstValues& pair_matrices, const Values& matrix);

/// Either output may be empty.
void sum_forces(const ExecutionSpace& space, const PairIndex& index, const ConstValues& pair_forces,
                const Values& forces, const Values& virial);

}  // namespace psammos::grid::detail
