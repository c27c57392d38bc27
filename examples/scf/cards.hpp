// The cards that follow the namelists of a pw.x input.
#pragma once

#include "scf/bravais.hpp"
#include "scf/input.hpp"

namespace psammos::scf {

struct Counts {
  int atoms;
  int species;
};

/// A mesh, a list, or with neither Gamma.
struct KPointCard {
  Index3 mesh{};
  Index3 shifts{};
  std::vector<KPoint> list;
};

/// Reads from the current line on, and fills in the cell, the species and the atoms.
KPointCard read_cards(TextReader& text, const Counts& counts, const Bravais& bravais, Input& input);

}  // namespace psammos::scf
