// One task list, worked on by many ranks.
#pragma once

#include <psammos/core/communicator.hpp>
#include <psammos/grid/plan.hpp>

namespace psammos::grid {

enum class Distribution {
  /// Every rank holds the whole grids, and takes the tasks of a run of blocks.
  replicated,
  /// Every rank holds a run of each level's z planes, and takes the tasks of a layer of the cell.
  /// The planes that those reach beyond its own are exchanged.
  slabs,
};

/// A Plan whose calls are collective. Matrices, forces and the virial are whole and the same on
/// every rank. Bad input on one rank throws on all, and leaves the outputs undefined.
class DistributedPlan {
 public:
  /// Every rank gives the same list, whose levels are whole and have no borders. Blocks.
  DistributedPlan(const ExecutionSpace& space, const Communicator& ranks, const TaskList& list,
                  Distribution distribution, const Options& options = {});

  void collocate(const ExecutionSpace& space, const ConstValues& density, const Grids& grids,
                 Operator op = Operator::ab);
  void integrate(const ExecutionSpace& space, const ConstGrids& potential, const Values& matrix,
                 const Derivatives& derivatives = {}, MatrixKind kind = MatrixKind::potential);

  const std::vector<Block>& blocks() const;
  std::int64_t matrix_size() const;
  /// The part of each level that this rank's grids hold: local_points[2] planes from shift[2] on.
  const std::vector<Level>& levels() const;

  /// Zeroed Views of the sizes that the calls need.
  Values make_matrix(const ExecutionSpace& space) const;
  Grids make_grids(const ExecutionSpace& space) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace psammos::grid
