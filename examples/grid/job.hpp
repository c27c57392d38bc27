#pragma once

#include "grid/commands.hpp"
#include "support/numbers.hpp"

namespace psammos::drivers {

/// A system's task list and plan, made with a report.
struct Job {
  Job(const grid::System& system, const grid::BuildOptions& options, const Settings& settings,
      const Communicator& all_ranks);

  double volume_element() const { return Lattice(list.levels.front().step).volume(); }

  /// Between whole grids on the host and this rank's part of them on the device.
  grid::Grids distribute(const std::vector<Numbers>& whole) const;
  std::vector<Numbers> collect(const grid::Grids& own) const;

  ExecutionSpace space;
  Communicator ranks;
  grid::Distribution distribution;
  grid::TaskList list;
  std::unique_ptr<grid::DistributedPlan> plan;
};

}  // namespace psammos::drivers
