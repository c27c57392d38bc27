#pragma once

#include <filesystem>

#include "com/frame.hpp"

namespace psammos::com {

struct DataFile {
  Topology topology;
  Frame frame;
};

/// Reads a LAMMPS data file. `atom_style` is as `AtomStyle` takes it, or empty to go by the file.
DataFile read_data_file(const std::filesystem::path& file, const std::string& atom_style);

}  // namespace psammos::com
