// The self-consistent iterations, and the forces and stress at their end.
#pragma once

#include <map>
#include <optional>

#include "scf/bands.hpp"
#include "scf/exchange_correlation.hpp"
#include "scf/occupations.hpp"
#include "scf/solvers.hpp"
#include "scf/timings.hpp"

namespace psammos::scf {

/// A density with what it gives rise to.
struct Density {
  Density() = default;
  Density(const System& system, const Field& valence);

  Field field;
  double hartree_energy = 0;
  ExchangeCorrelation xc;
  /// Hartree plus exchange-correlation.
  Field screening;
};

struct Iteration {
  int number = 0;
  /// Harris and Foulkes's.
  double energy = 0;
  /// The Hartree energy of output minus input density.
  double error = 0;
  /// Per band.
  double applications = 0;
};

struct Calculation {
  Calculation(System& fixed, Timings& clock);

  /// Iterates until the error is below the threshold, or the limit is reached.
  void run(const std::function<void(const Iteration&)>& report);

  // By term.
  std::map<std::string, double> energies() const;
  std::map<std::string, Forces> forces() const;
  std::map<std::string, Matrix3> stress() const;

  System& system;
  Timings& timings;
  /// At the k-points of this rank's pool.
  std::vector<Bands> bands;
  std::optional<Solvers> solvers;
  // At all k-points.
  std::vector<double> plane_waves;
  BandTable eigenvalues;
  Occupations occupations;
  Density input;
  Density output;
  /// Packed, for the augmentation.
  DeviceArray<double> density_matrices;
  Iteration last;
  bool converged = false;
  /// Of the projectors and the augmentation, if forces or stress are asked for.
  planewave::ProjectorDerivatives nonlocal;

 private:
  Field total_potential() const { return add(system.local_potential.field(), input.screening); }
  std::size_t k_point_of(std::size_t own) const { return system.ranks.k_points.first + own; }
  void update_hamiltonians();
  planewave::SolverOptions options_for(std::size_t own, planewave::SolverOptions options) const;
  bool diagonalise(const planewave::SolverOptions& options);
  Field sum_density();
  void differentiate_projectors();
};

}  // namespace psammos::scf
