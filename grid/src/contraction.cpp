#include "contraction.hpp"

namespace psammos::grid::detail {
namespace {

/// A team owns a block and a thread an element, so there are no atomics.
struct ContractBlocks {
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const BlockEntry block = blocks(team.league_rank());
    const Block& layout = block.layout;
    const bool a_fastest = layout.atom_a <= layout.atom_b;
    const int row_length = a_fastest ? layout.functions_a : layout.functions_b;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int(layout.size())), [&](int element) {
      const int slow = element / row_length;
      const int fast = element % row_length;
      matrix(layout.offset + element) = a_fastest ? sum(block, fast, slow) : sum(block, slow, fast);
    });
  }

  KOKKOS_FUNCTION double sum(const BlockEntry& block, int f, int g) const {
    const FunctionEntry a = basis.functions(block.kind_a.first_function + f);
    const FunctionEntry b = basis.functions(block.kind_b.first_function + g);
    if (a.set < 0 || b.set < 0) return 0;
    const int first = set_pair_starts(block.set_pair(a.set, b.set));
    const int end = set_pair_starts(block.set_pair(a.set, b.set) + 1);
    if (first == end) return 0;
    const SetEntry& set_a = basis.sets(block.kind_a.first_set + a.set);
    const SetEntry& set_b = basis.sets(block.kind_b.first_set + b.set);
    const std::int64_t rows = set_a.monomials();
    const std::int64_t columns = set_b.monomials();
    const double* weights_a = basis.weights_of(set_a, f - set_a.first_function, 0);
    const double* weights_b = basis.weights_of(set_b, g - set_b.first_function, 0);
    const double* matrices = &pair_matrices(pairs(first).first_element);
    double total = 0;
    for (int i = a.monomials.begin; i < a.monomials.end; ++i) {
      for (int j = b.monomials.begin; j < b.monomials.end; ++j) {
        const int row = basis.nonzeros(i);
        const int column = basis.nonzeros(j);
        for (int p = first; p < end; ++p) {
          total += weights_a[pairs(p).primitive_a * rows + row] *
                   weights_b[pairs(p).primitive_b * columns + column] *
                   matrices[((p - first) * rows + row) * columns + column];
        }
      }
    }
    return total;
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
                       Teams(space, int(index.blocks.size()), on_gpu ? 128 : 1),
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
