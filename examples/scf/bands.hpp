// This rank's share of the bands at one k-point.
#pragma once

#include <psammos/planewave/eigensolver.hpp>

#include "scf/system.hpp"

namespace psammos::scf {

class Bands {
 public:
  Bands(const System& system, const KPoint& point);

  std::int64_t size() const { return hamiltonian_.size(); }

  void set_potential(const GridValues& potential, const std::vector<double>& d);

  /// The first call starts from the atoms' orbitals.
  planewave::Solution solve(const ExecutionSpace& space, planewave::Eigensolver<>& solver,
                            const planewave::SolverOptions& options);

  /// Takes the values of all bands, as `projector_derivatives` does.
  void occupy(const std::vector<double>& fractions);

  void add_density(const GridValues& density);
  void add_density_matrices(const augment::Augmentation& augmentation,
                            const DeviceArray<double>& matrices);

  /// Ends the use of the projectors, and frees them.
  planewave::ProjectorDerivatives projector_derivatives(const std::vector<double>& eigenvalues);
  Matrix3 kinetic_stress() const;

 private:
  planewave::Bands<DoublePrecision> occupied() const;
  void start(const ExecutionSpace& space, planewave::Eigensolver<>& solver);

  const System& system_;
  Share own_;
  double weight_;
  planewave::PlaneWaves waves_;
  planewave::Hamiltonian<> hamiltonian_;
  planewave::BandView<double> psi_;
  /// Up to the last band that holds anything.
  DeviceArray<double> weights_;
};

}  // namespace psammos::scf
