#pragma once

#include <cstdint>
#include <psammos/core/lattice.hpp>
#include <unordered_map>
#include <vector>

namespace psammos {

/// Finds the periodic images of atoms near an atom, in time that does not grow with their number.
class NeighbourSearch {
 public:
  struct Neighbour {
    int atom;
    /// From the atom asked about to this image.
    Vector3 separation;
  };

  NeighbourSearch(const Lattice& cell, const std::vector<Vector3>& positions, double range);

  /// The images within range, the atom itself among them, ordered by atom.
  std::vector<Neighbour> around(int atom) const;

 private:
  std::int64_t key_of(const Index3& bin) const;

  Lattice cell_;
  double range_;
  Index3 bins_{};
  Index3 reach_{};
  /// Moved into the cell.
  std::vector<Vector3> positions_;
  std::vector<Index3> bin_of_;
  std::unordered_map<std::int64_t, std::vector<int>> atoms_in_;
};

}  // namespace psammos
