// All that stays fixed during the iterations.
#pragma once

#include <optional>
#include <psammos/augment/augmentation.hpp>
#include <psammos/augment/radial.hpp>
#include <psammos/planewave/hamiltonian.hpp>

#include "scf/electrostatics.hpp"
#include "scf/functional.hpp"
#include "scf/ranks.hpp"

namespace psammos::scf {

struct System {
  System(const Input& settings, const Ranks& division);
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  const Sphere& sphere() const { return structure.sphere; }

  /// This rank's share of a field.
  planewave::Columns<Complex> share_of(const Field& field) const {
    const Share own = ranks.all.share_of(std::int64_t(field.size()));
    return planewave::Columns<Complex>(field).row_slice(own.first, own.count);
  }

  Input input;
  Ranks ranks;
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
  /// On this rank's share of the density's G.
  std::optional<augment::Augmentation> augmentation;
};

/// That of the free atoms, with the right number of electrons.
Field starting_density(const System& system);

}  // namespace psammos::scf
