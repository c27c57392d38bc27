#pragma once

#include <psammos/grid/task_list.hpp>

namespace psammos::grid {

/// Atoms in a periodic cell, in bohr.
struct System {
  Matrix3 cell{};
  std::vector<Vector3> positions;
  /// The index of each atom's basis set.
  std::vector<int> kinds;
  std::vector<BasisSet> basis_sets;
};

/// Cut-offs are in hartree: half of the numbers in a CP2K input, which are in rydberg.
struct BuildOptions {
  /// The finest grid holds the plane waves up to this energy.
  double cutoff = 200;
  /// A product goes to the coarsest level whose cut-off is at least this times its exponent.
  double relative_cutoff = 30;
  int level_count = 4;
  /// The ratio of the cut-offs of successive levels.
  double progression = 3;
  /// A product of two normalised functions is cut off where it falls below this.
  double accuracy = 1e-10;
  /// If not zero, the points of the finest grid, in place of those that `cutoff` asks for.
  Index3 finest_points{};
};

/// Finds all products above the accuracy, periodic images included, in time linear in the number
/// of atoms. There is one block for each pair a <= b that has a task; the finest level comes first.
TaskList build_task_list(const System& system, const BuildOptions& options = {});

}  // namespace psammos::grid
