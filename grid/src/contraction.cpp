#include "contraction.hpp"

#include <psammos/core/sort.hpp>

#include "team_work.hpp"

namespace psammos::grid::detail {
namespace {

/// A team owns a block, so there are no atomics. A CPU thread takes its rows whole, and a GPU
/// thread one element.
struct ContractBlocks {
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BlockEntry block = blocks[team.league_rank()];
    const Block& layout = block.layout;
    for_share(team, layout.functions_a, on_gpu ? layout.functions_b : 1, [&](int of_a, int of_b) {
      const int set_a = function_sets[block.kind_a.first_function + of_a];
      if (set_a < 0) return;
      double* element = matrix + layout.element(of_a, of_b);
      if constexpr (on_gpu) {
        const int set_b = function_sets[block.kind_b.first_function + of_b];
        if (set_b < 0) return;
        const std::int64_t set_pair = block.set_pair(set_a, set_b);
        double sum = 0;
        for_addends(set_pair, set_pair + 1, of_a, of_b, [&](int, double value) { sum += value; });
        *element = sum;
      } else {
        const std::int64_t stride = layout.stride_b();
        for_addends(block.set_pair(set_a, 0), block.set_pair(set_a + 1, 0), of_a, all_functions,
                    [&](int function, double value) { element[function * stride] += value; });
      }
    });
  }

  static constexpr int all_functions = -1;

  /// Calls add(function of b, value) for what these set pairs contribute.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void for_addends(std::int64_t first_set_pair,
                                               std::int64_t end_set_pair, int of_a, int of_b,
                                               const Add& add) const {
    for (int p = set_pair_starts[first_set_pair], end = set_pair_starts[end_set_pair]; p < end;
         ++p) {
      const Pair& pair = pairs[p];
      const SetEntry& set_a = sets[pair.set_a];
      const SetEntry& set_b = sets[pair.set_b];
      const std::int64_t row_length = monomials_up_to(weights.b.l_max(set_b));
      for (int term = 0; term < weights.terms; ++term) {
        const PrimitiveWeights in_a =
            weights.a.of(term, set_a, primitives[set_a.first_primitive + pair.primitive_a]);
        const PrimitiveWeights in_b =
            weights.b.of(term, set_b, primitives[set_b.first_primitive + pair.primitive_b]);
        for (const Weight a : in_a.of_functions(of_a - set_a.first_function, 1)) {
          const double* from = pair_matrices + (first_elements[p] + a.monomial * row_length);
          for (const Weight b : of_b == all_functions
                                    ? in_b.of_all_functions()
                                    : in_b.of_functions(of_b - set_b.first_function, 1))
            add(b.function, a.value * b.value * from[b.monomial]);
        }
      }
    }
  }

  const SetEntry* sets;
  const PrimitiveEntry* primitives;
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
      ContractBlocks{basis.sets.data(), basis.primitives.data(), basis.function_sets.data(),
                     weights, index.blocks.data(), index.pairs.data(), index.set_pair_starts.data(),
                     layout.first_elements.data(), pair_matrices.data(), matrix.data()});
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
