// Cuts a task list into parts of about equal cost. Every rank finds the same cuts by itself.
#pragma once

#include <psammos/core/communicator.hpp>
#include <psammos/grid/task_list.hpp>

namespace psammos::grid::detail {

struct Division {
  /// This rank's tasks, on the part of the grids and of the matrix that they need.
  TaskList own;
  /// By blocks: the run of the matrix that each rank computes.
  Starts matrix_starts{};
  /// By layers, [rank][level]: the z planes that its tasks reach, which may wrap around.
  std::vector<std::vector<Share>> windows{};
};

Division divide_by_blocks(const ExecutionSpace& space, const Communicator& ranks,
                          const TaskList& list, const std::vector<Block>& blocks);

Division divide_by_layers(const ExecutionSpace& space, const Communicator& ranks,
                          const TaskList& list);

}  // namespace psammos::grid::detail
