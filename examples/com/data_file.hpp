#pragma once

#include <filesystem>

#include "com/frame.hpp"

namespace psammos::com {

struct DataFile {
  Topology topology;
  Frame frame;
};

/// Reads a LAMMPS data file. An empty `atom_style` is taken from the file.
DataFile read_data_file(const std::filesystem::path& file, const std::string& atom_style);

}  // namespace psammos::com
