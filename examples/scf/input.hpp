// A pw.x input, in bohr and hartree.
#pragma once

#include <filesystem>
#include <psammos/core/lattice.hpp>
#include <string>
#include <vector>

namespace psammos::scf {

inline constexpr double rydberg = 0.5;

enum class Smearing { none, gaussian, methfessel_paxton, cold, fermi_dirac };

struct KPoint {
  /// Cartesian.
  Vector3 k;
  /// The weights add up to 2.
  double weight;
};

struct Input {
  bool has_smooth_grid() const { return density_cutoff > 4.000001 * wave_cutoff; }

  Lattice cell;
  // By species.
  std::vector<std::string> labels;
  std::vector<std::filesystem::path> pseudopotentials;
  // By atom.
  std::vector<int> species;
  std::vector<Vector3> positions;

  std::vector<KPoint> k_points;
  bool gamma_only = false;
  double wave_cutoff = 0;
  double density_cutoff = 0;
  /// Lengths of 0, like bands of 0 and an empty functional, are for the program to choose.
  Index3 dense_grid{};
  Index3 smooth_grid{};
  int bands = 0;
  std::string functional;
  double charge = 0;
  Smearing smearing = Smearing::none;
  double smearing_width = 0;

  double threshold = 0;
  int max_iterations = 0;
  bool must_converge = true;
  bool accurate_empty_bands = false;
  double mixing = 0;
  int mixing_history = 0;
  bool forces = false;
  bool stress = false;
};

/// An error names the file, the line and the setting.
Input read_input(const std::filesystem::path& file);

}  // namespace psammos::scf
