#include "contraction.hpp"

namespace psammos::grid::detail {
namespace {

/// A team owns a block and a thread one function of a, so there are no atomics.
struct ContractBlocks {
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BlockEntry block = blocks(team.league_rank());
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, block.layout.functions_a),
                         [&](int function) { add_row(block, function); });
  }

  KOKKOS_FUNCTION void add_row(const BlockEntry& block, int function) const {
    const int set = basis.function_sets(block.kind_a.first_function + function);
    if (set < 0) return;
    const SetEntry set_a = basis.sets(block.kind_a.first_set + set);
    double* row = matrix.data() + block.layout.element(function, 0);
    const std::int64_t stride = block.layout.stride_b();
    const int end = set_pair_starts(block.set_pair(set + 1, 0));
    for (int p = set_pair_starts(block.set_pair(set, 0)); p < end; ++p) {
      const Pair& pair = pairs(p);
      const SetEntry& set_b = basis.sets(pair.set_b);
      const PrimitiveEntry& primitive_a = basis.primitive(set_a, pair.primitive_a);
      for (const Weight a : basis.weights_of(primitive_a, function - set_a.first_function, 1)) {
        const double* from =
            &pair_matrices(pair.first_element + std::int64_t{a.monomial} * set_b.monomials());
        const PrimitiveEntry& primitive_b = basis.primitive(set_b, pair.primitive_b);
        for (const Weight b : basis.weights_of(primitive_b, 0, set_b.function_count)) {
          row[b.function * stride] += a.value * b.value * from[b.monomial];
        }
      }
    }
  }

  BasisTables basis;
  DeviceArray<const BlockEntry> blocks;
  DeviceArray<const Pair> pairs;
  DeviceArray<const int> set_pair_starts;
  ConstValues pair_matrices;
  Values matrix;
};

}  // namespace

void contract_blocks(const ExecutionSpace& space, const PairIndex& index,
                     const ConstValues& pair_matrices, const Values& matrix) {
  Kokkos::deep_copy(space, matrix, 0.0);
  if (index.pairs.size() == 0) return;
  Kokkos::parallel_for("psammos::grid::contract_blocks",
                       Teams(space, int(index.blocks.size()), on_gpu ? 32 : 1),
                       ContractBlocks{index.basis, index.blocks, index.pairs, index.set_pair_starts,
                                      pair_matrices, matrix});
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
