#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace psammos::planewave {

struct RadialMesh {
  std::vector<double> r;
  /// dr per step of the index.
  std::vector<double> dr;
};

/// r times a radial function, on the whole mesh.
struct RadialFunction {
  int l = 0;
  std::vector<double> values;
};

/// A norm-conserving or ultrasoft pseudopotential, in bohr and hartree.
struct Pseudopotential {
  std::string element;
  /// As the file spells it.
  std::string functional;
  double valence = 0;
  RadialMesh mesh;

  /// Whether the local potential is the bare -valence / r. `local` is then empty.
  bool coulomb = false;
  std::vector<double> local;
  /// Empty without a core correction.
  std::vector<double> core_density;
  /// 4 pi r^2 times the atom's valence density.
  std::vector<double> valence_density;
  std::vector<RadialFunction> orbitals;

  std::vector<RadialFunction> projectors;
  /// Projectors and augmentation functions are integrated over this many points.
  int projector_points = 0;
  /// Square matrices between the projectors. `q` is empty unless the potential is ultrasoft.
  std::vector<double> d;
  std::vector<double> q;
  /// r^2 Q(r) by (i, j, l), for i <= j and each l that the two projectors can couple to. The file's
  /// polynomials for small r are filled in.
  std::map<std::tuple<int, int, int>, std::vector<double>> augmentation;
};

/// Reads UPF version 1 or 2. Refuses PAW and fully relativistic files. An error names the file
/// and the section.
Pseudopotential read_upf(const std::filesystem::path& path);

}  // namespace psammos::planewave
