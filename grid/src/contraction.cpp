#include "contraction.hpp"

#include <psammos/core/sort.hpp>

#include "team_work.hpp"

namespace psammos::grid::detail {
namespace {

/// A team owns a block, so there are no atomics.
struct ContractBlocks {
  /// Some functions of one set, counted within it.
  struct Functions {
    const SetEntry& set;
    int first;
    int count;
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BlockEntry block = blocks[team.league_rank()];
    if constexpr (on_gpu) {
      for_share(team, block.layout.functions_b, block.layout.functions_a,
                [&](int of_b, int of_a) { write_element(block, of_a, of_b); });
    } else {
      for_share(team, block.kind_a.set_count, block.kind_b.set_count,
                [&](int set_a, int set_b) { add_sets(block, set_a, set_b); });
    }
  }

  KOKKOS_FUNCTION void write_element(const BlockEntry& block, int of_a, int of_b) const {
    const int set_a = function_sets[block.kind_a.first_function + of_a];
    const int set_b = function_sets[block.kind_b.first_function + of_b];
    if (set_a < 0 || set_b < 0) return;
    const SetEntry a = sets[block.kind_a.first_set + set_a];
    const SetEntry b = sets[block.kind_b.first_set + set_b];
    double sum = 0;
    for_addends(block.set_pair(set_a, set_b), {a, of_a - a.first_function, 1},
                {b, of_b - b.first_function, 1}, [&](int, int, double value) { sum += value; });
    matrix[block.layout.element(of_a, of_b)] = sum;
  }

  KOKKOS_FUNCTION void add_sets(const BlockEntry& block, int set_a, int set_b) const {
    const SetEntry& a = sets[block.kind_a.first_set + set_a];
    const SetEntry& b = sets[block.kind_b.first_set + set_b];
    for_addends(block.set_pair(set_a, set_b), {a, 0, a.function_count}, {b, 0, b.function_count},
                [&](int of_a, int of_b, double value) {
                  matrix[block.layout.element(of_a, of_b)] += value;
                });
  }

  /// Calls add(function of a, function of b, value) for what the pairs of two sets contribute.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void for_addends(std::int64_t set_pair, const Functions& a,
                                               const Functions& b, const Add& add) const {
    const int row_length = monomials_up_to(weights.b.l_max(b.set));
    for (int p = set_pair_starts[set_pair], end = set_pair_starts[set_pair + 1]; p < end; ++p) {
      const double* elements = pair_matrices + first_elements[p];
      for (int term = 0; term < weights.terms; ++term) {
        const Weights of_b =
            weights.b.of(term, b.set, pairs[p].primitive_b).of_functions(b.first, b.count);
        for (const Weight in_a :
             weights.a.of(term, a.set, pairs[p].primitive_a).of_functions(a.first, a.count)) {
          for (const Weight in_b : of_b)
            add(in_a.function, in_b.function,
                in_a.value * in_b.value * elements[in_a.monomial * row_length + in_b.monomial]);
        }
      }
    }
  }

  const SetEntry* sets;
  const int* function_sets;
  OperatorWeights weights;
  const BlockEntry* blocks;
  const Pair* pairs;
  const int* set_pair_starts;
  const std::int64_t* first_elements;
  const double* pair_matrices;
  double* matrix;
};

DeviceArray<std::int64_t> count_elements(const Workshop& space, const PairIndex& index,
                                         const OperatorWeights& weights) {
  const auto pairs = index.pairs;
  const auto sets = index.basis.sets;
  auto counts = allocate<std::int64_t>(space, "psammos::grid::first_elements", pairs.size());
  Kokkos::parallel_for(
      "psammos::grid::count_elements", Range(space, 0, std::int64_t(pairs.size())),
      KOKKOS_LAMBDA(std::int64_t p) {
        counts(p) = std::int64_t{monomials_up_to(weights.a.l_max(sets(pairs(p).set_a)))} *
                    monomials_up_to(weights.b.l_max(sets(pairs(p).set_b)));
      });
  return counts;
}

}  // namespace

PairMatrices::PairMatrices(const Workshop& space, const PairIndex& index,
                           const OperatorWeights& weights) {
  const auto counts = count_elements(space, index, weights);
  size = counts_to_offsets(space, counts);
  first_elements = counts;
}

void contract_blocks(const ExecutionSpace& space, const PairIndex& index,
                     const OperatorWeights& weights, const PairMatrices& layout,
                     const ConstValues& pair_matrices, const Values& matrix) {
  Kokkos::deep_copy(space, matrix, 0.0);
  if (index.pairs.size() == 0) return;
  const BasisTables& basis = index.basis;
  Kokkos::parallel_for(
      "psammos::grid::contract_blocks", Teams(space, int(index.blocks.size()), on_gpu ? 128 : 1),
      ContractBlocks{basis.sets.data(), basis.function_sets.data(), weights, index.blocks.data(),
                     index.pairs.data(), index.set_pair_starts.data(), layout.first_elements.data(),
                     pair_matrices.data(), matrix.data()});
}

void sum_forces(const ExecutionSpace& space, const PairIndex& index, const ConstValues& pair_forces,
                const Values& forces, const Values& virial) {
  Kokkos::deep_copy(space, forces, 0.0);
  Kokkos::deep_copy(space, virial, 0.0);
  const auto blocks = index.blocks;
  const auto starts = index.set_pair_starts;
  Kokkos::parallel_for(
      "psammos::grid::sum_forces", Range(space, 0, std::int64_t(blocks.size()) * force_terms),
      KOKKOS_LAMBDA(std::int64_t job) {
        const BlockEntry& block = blocks(job / force_terms);
        const int term = int(job % force_terms);
        const bool is_force = term < first_virial_term;
        if (block.layout.atom_a < 0 || (is_force ? forces : virial).size() == 0) return;
        double sum = 0;
        const int end = starts(block.set_pair(block.kind_a.set_count, 0));
        for (std::int64_t p = starts(block.first_set_pair); p < end; ++p) {
          sum += pair_forces(p * force_terms + term);
        }
        const std::int64_t atom = term < 3 ? block.layout.atom_a : block.layout.atom_b;
        Kokkos::atomic_add(
            is_force ? &forces(3 * atom + term % 3) : &virial(term - first_virial_term), sum);
      });
}

}  // namespace psammos::grid::detail
