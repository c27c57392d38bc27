// All that stays fixed during the iterations.
#pragma once

#include <optional>
#include <psammos/augment/augmentation.hpp>
#include <psammos/augment/radial.hpp>
#include <psammos/planewave/hamiltonian.hpp>

#include "scf/electrostatics.hpp"
#include "scf/functional.hpp"

namespace psammos::scf {

struct System {
  explicit System(const Input& settings);
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  const Sphere& sphere() const { return structure.sphere; }

  Input input;
  std::vector<planewave::Pseudopotential> pseudos;
  Functional functional;
  double electrons;
  int bands;

  Structure structure;
  Ewald ewald;
  Grid dense;
  Grid smooth;
  std::vector<planewave::FormFactors> forms;
  AtomicSum local_potential;
  AtomicSum core_density;
  AtomicSum atomic_density;

  planewave::Atoms projectors;
  planewave::Atoms orbitals;
  /// One square matrix per atom. `charges` is empty without ultrasoft species.
  std::vector<double> bare_d;
  std::vector<double> charges;
  std::optional<augment::Augmentation> augmentation;
};

/// That of the free atoms, with the right number of electrons.
Field starting_density(const System& system);

}  // namespace psammos::scf
