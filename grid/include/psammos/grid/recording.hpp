#pragma once

#include <filesystem>
#include <psammos/grid/task_list.hpp>
#include <vector>

namespace psammos::grid {

/// A task list with inputs that it was called with. docs/cp2k.md describes the file.
struct Recording {
  TaskList list;
  /// Empty if no call had a density.
  std::vector<double> density;
  /// One grid per level, or none if no call had a potential.
  std::vector<std::vector<double>> potential;
};

void write_recording(const std::filesystem::path& file, const Recording& recording);

/// Throws if the file is damaged, or its task list or sizes are not valid.
Recording read_recording(const std::filesystem::path& file);

/// Whether the file starts like a recording of any version.
bool is_recording(const std::filesystem::path& file);

}  // namespace psammos::grid
