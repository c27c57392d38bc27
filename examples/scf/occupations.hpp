#pragma once

#include "scf/input.hpp"

namespace psammos::scf {

/// By k-point and band.
using BandTable = std::vector<std::vector<double>>;

struct Occupations {
  /// From 0 to 1, though two of the smearings overshoot a little.
  BandTable fractions;
  /// With fixed occupations, the highest occupied level.
  double fermi_level = 0;
  double band_energy = 0;
  double minus_ts = 0;
};

Occupations occupy(const Input& input, double electrons, const BandTable& eigenvalues);

}  // namespace psammos::scf
