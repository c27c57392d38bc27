// The problems that planewave is timed on.
#pragma once

#include "support/numbers.hpp"
#include "usual_sequence.hpp"

namespace psammos::bench {

/// A problem with everything that H needs.
struct Model : LocalProblem {
  int bands;
  planewave::Atoms atoms{};
  drivers::Numbers d{};
};

/// The largest sphere whose products the grid holds.
Model model_for(const Index3& grid);

/// Silicon's sizes at 30 rydberg, with two shells each of s, p and d projectors. The potential is
/// a sum of the crystal's longest waves, and the projectors are Gaussians.
Model silicon(int cells, bool gamma_only);

template <class Policy>
planewave::Hamiltonian<Policy> make_hamiltonian(const Model& model,
                                                const AddLocal<Policy>& add_local = {}) {
  const ExecutionSpace space;
  planewave::Hamiltonian<Policy> hamiltonian(
      space, model.waves, model.grid, {.stored_projectors = bool(add_local)}, {add_local, {}});
  const std::vector<typename Policy::Storage> potential(model.potential.begin(),
                                                        model.potential.end());
  if (!add_local) hamiltonian.set_potential(space, upload(space, "potential", potential));
  hamiltonian.set_atoms(space, model.atoms);
  hamiltonian.set_couplings(space, model.d);
  return hamiltonian;
}

}  // namespace psammos::bench
