// Transforms of radial functions, with Quantum ESPRESSO's choices of range, quadrature and table.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/planewave/pseudopotential.hpp>
#include <span>

namespace psammos::planewave {

/// A function of q, given from 0 in even steps.
struct RadialTable {
  static constexpr double step = 0.01;

  struct Sample {
    double value;
    double slope;
  };

  /// The cubic through the node at or below q and the next three.
  KOKKOS_FUNCTION static Sample interpolate(const double* values, double q) {
    const int node = int(q / step);
    const double x = q / step - node;
    const double* f = values + node;
    const double first = f[1] - f[0];
    const double second = (f[2] - 2 * f[1] + f[0]) / 2;
    const double third = (f[3] - 3 * f[2] + 3 * f[1] - f[0]) / 6;
    return {f[0] + x * (first + (x - 1) * (second + (x - 2) * third)),
            (first + (2 * x - 1) * second + (3 * x * (x - 2) + 2) * third) / step};
  }

  bool reaches(double q) const { return q >= 0 && q / step + 4 <= double(values.size()); }

  /// Throws beyond the end of the table.
  Sample at(double q) const;

  std::vector<double> values;
};

/// The integral of f over the first f.size() points of the mesh, by Simpson's rule.
double integrate(const RadialMesh& mesh, std::span<const double> f);

/// The integrals of f(r) j_l(q r), for q up to at least `q_max`. The functions are given on the
/// same first points of the mesh.
std::vector<RadialTable> bessel_transforms(const RadialMesh& mesh,
                                           const std::vector<std::vector<double>>& functions, int l,
                                           double q_max);

/// One shell of 2 l + 1 projectors, with form(q) the integral of r^2 beta(r) j_l(q r).
struct ProjectorShell {
  int l = 0;
  RadialTable form;
};

std::vector<ProjectorShell> projector_shells(const Pseudopotential& pseudo, double q_max);

/// The same for the atom's orbitals, which make good starting bands.
std::vector<ProjectorShell> orbital_shells(const Pseudopotential& pseudo, double q_max);

/// A matrix between the file's radial projectors, such as `d`, as one between all (shell, m).
std::vector<double> expand_over_m(const Pseudopotential& pseudo, const std::vector<double>& radial);

/// The integrals over space of the augmentation functions, between radial projectors. They are
/// more exact than the file's `q`. Empty for a norm-conserving potential.
std::vector<double> augmentation_charges(const Pseudopotential& pseudo);

/// Integration stops at the first mesh point beyond this, since the files' tails are noisy.
inline constexpr double default_radial_range = 10;

/// The integrals over space of an atom's local potential and densities times exp(-i q . r).
class FormFactors {
 public:
  FormFactors(const Pseudopotential& pseudo, double q_max, double range = default_radial_range);

  /// At q = 0, the value without the divergent Coulomb term, and no slope.
  RadialTable::Sample local_potential(double q) const;
  RadialTable::Sample core_density(double q) const { return core_.at(q); }
  RadialTable::Sample valence_density(double q) const { return valence_.at(q); }

 private:
  double charge_;
  bool coulomb_;
  double local_at_zero_ = 0;
  RadialTable short_range_;
  RadialTable core_;
  RadialTable valence_;
};

}  // namespace psammos::planewave
