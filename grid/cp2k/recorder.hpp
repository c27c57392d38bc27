#pragma once

#include <psammos/grid/recording.hpp>

#include "host_plan.hpp"

namespace psammos::cp2k {

/// Keeps a task list with the latest inputs that it was called with. The first ones would make a
/// poor benchmark: an SCF starts from a density that is zero between atoms.
class Recorder {
 public:
  /// Saves the list at once, so that a bad path stops the run before it has cost much.
  Recorder(const std::filesystem::path& file, const grid::TaskList& list);

  void note_density(ConstHostValues density, std::int64_t size);
  void note_potential(const std::vector<HostValues>& grids);
  void save() const;

 private:
  std::filesystem::path file_;
  grid::Recording recording_;
};

}  // namespace psammos::cp2k
