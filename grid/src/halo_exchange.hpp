// Moves planes between the slabs that ranks own and the windows that their tasks reach.
#pragma once

#include <psammos/core/communicator.hpp>
#include <psammos/grid/plan.hpp>

namespace psammos::grid::detail {

class HaloExchange {
 public:
  /// `windows` is [rank][level], in z planes. Slabs are the ranks' even shares of those.
  HaloExchange(const ExecutionSpace& space, const Communicator& ranks,
               const std::vector<Level>& levels, const std::vector<std::vector<Share>>& windows);

  const std::vector<Level>& slabs() const { return slabs_; }

  /// Each slab becomes the sum of all windows that cover it.
  void sum_windows(const ExecutionSpace& space, const Grids& windows, const Grids& slabs) const;
  void fill_windows(const ExecutionSpace& space, const ConstGrids& slabs,
                    const Grids& windows) const;

 private:
  /// Consecutive values of a grid, and their place in a message.
  struct Run {
    std::size_t level;
    std::int64_t in_grid;
    std::int64_t in_message;
    std::int64_t count;
  };

  /// This rank's windows or its slabs, in the order of the ranks at the other end.
  struct Side {
    void add(std::size_t level, std::int64_t in_grid, std::int64_t count);
    void pack(const ExecutionSpace& space, const ConstGrids& grids) const;
    /// Adds if `adding`, and otherwise overwrites.
    void unpack(const ExecutionSpace& space, const Grids& grids, bool adding) const;

    std::vector<Run> runs;
    Starts starts{0};
    Values message;
  };

  Communicator ranks_;
  std::vector<Level> slabs_;
  Side of_windows_;
  Side of_slabs_;
};

}  // namespace psammos::grid::detail
