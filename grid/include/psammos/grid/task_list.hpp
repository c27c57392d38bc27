#pragma once

#include <cstdint>
#include <psammos/core/lattice.hpp>
#include <psammos/grid/basis_set.hpp>
#include <vector>

namespace psammos::grid {

/// One grid of a multigrid. Global point (i, j, k) lies at i step[0] + j step[1] + k step[2], and
/// has the local index (i - shift[0]) mod points[0], and so on. Values are stored x fastest.
struct Level {
  Index3 points{};
  Index3 local_points{};
  Index3 shift{};
  /// The width of the borders that a task's mask can exclude.
  Index3 border{};
  Matrix3 step{};

  std::int64_t local_size() const {
    return std::int64_t{local_points[0]} * local_points[1] * local_points[2];
  }
};

/// The product of two primitive shells. All indices start at 0.
struct Task {
  int level = 0;
  int block = 0;
  int atom_a = 0;
  int atom_b = 0;
  int set_a = 0;
  int set_b = 0;
  int primitive_a = 0;
  int primitive_b = 0;
  /// Bit 2 n excludes the lower border of axis n, and bit 2 n + 1 the upper one.
  int border_mask = 0;
  /// The product is negligible beyond this distance from its centre.
  double radius = 0;
  /// From atom a to the image of atom b.
  Vector3 separation{};
};

struct TaskList {
  std::vector<Vector3> positions;
  /// The index of each atom's basis set.
  std::vector<int> kinds;
  std::vector<BasisSet> basis_sets;
  std::vector<Level> levels;
  /// Where each block starts in a matrix buffer. All tasks of a block name the same atoms.
  std::vector<std::int64_t> block_offsets;
  std::vector<Task> tasks;
};

/// Where the elements between two atoms lie in a matrix buffer. The functions of the atom with
/// the lower index run fastest; those of a do if both atoms are the same.
struct Block {
  std::int64_t offset = 0;
  /// -1 for a block that no task names.
  int atom_a = -1;
  int atom_b = -1;
  int functions_a = 0;
  int functions_b = 0;

  KOKKOS_FUNCTION std::int64_t size() const { return std::int64_t{functions_a} * functions_b; }
  KOKKOS_FUNCTION int stride_a() const { return atom_a <= atom_b ? 1 : functions_b; }
  KOKKOS_FUNCTION int stride_b() const { return atom_a <= atom_b ? functions_a : 1; }
  KOKKOS_FUNCTION std::int64_t element(int function_a, int function_b) const {
    return offset + std::int64_t{function_a} * stride_a() + std::int64_t{function_b} * stride_b();
  }

  /// A block between two atoms also stands for its transpose, in densities, forces and traces.
  KOKKOS_FUNCTION double weight() const { return atom_a == atom_b ? 1 : 2; }
};

/// Checks the whole list, throwing an error that names the first bad member, and returns its
/// blocks.
std::vector<Block> checked_blocks(const TaskList& list);

/// The length of a buffer that holds these blocks.
std::int64_t matrix_size(const std::vector<Block>& blocks);

}  // namespace psammos::grid
