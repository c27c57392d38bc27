#pragma once

#include <optional>
#include <psammos/core/lattice.hpp>
#include <string>
#include <vector>

namespace psammos::com {

/// Atoms are in the order of their ids.
struct Frame {
  std::string file;
  /// None for a data file.
  std::optional<std::int64_t> timestep;
  Lattice cell;
  std::vector<Vector3> positions;
  std::vector<Index3> images;
};

/// What only the data file has, by atom.
struct Topology {
  /// Rising.
  std::vector<std::int64_t> ids;
  /// Empty for an atom style without molecules.
  std::vector<std::int64_t> molecules;
  std::vector<std::int64_t> types;
  std::vector<double> masses;
};

inline constexpr std::int64_t most_atoms = 1000000000;

}  // namespace psammos::com
