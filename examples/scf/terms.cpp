// The energy, forces and stress of a finished calculation, in pw.x's terms.
#include "scf/calculation.hpp"

namespace psammos::scf {

void Calculation::differentiate_projectors() {
  for (std::size_t k = 0; k < bands.size(); ++k) {
    const auto part = bands[k].projector_derivatives(eigenvalues[k_point_of(k)]);
    nonlocal = {add(nonlocal.forces, part.forces), add(nonlocal.stress, part.stress)};
  }
  nonlocal.forces.resize(system.input.positions.size());
  system.ranks.all.sum(nonlocal.forces);
  system.ranks.all.sum(nonlocal.stress.values);
  auto& augmentation = system.augmentation;
  if (!augmentation) return;
  const Field potential = total_potential();
  if (system.input.forces)
    nonlocal.forces = add(nonlocal.forces,
                          augmentation->forces({}, density_matrices, system.share_of(potential)));
  if (system.input.stress)
    nonlocal.stress = add(nonlocal.stress,
                          augmentation->stress({}, density_matrices, system.share_of(potential)));
}

std::map<std::string, double> Calculation::energies() const {
  return {{"one_electron",
           occupations.band_energy - system.sphere().integral(output.field, input.screening)},
          {"hartree", output.hartree_energy},
          {"xc", output.xc.energy},
          {"ewald", system.ewald.energy},
          {"smearing_minus_TS", occupations.minus_ts}};
}

std::map<std::string, Forces> Calculation::forces() const {
  return {
      {"nonlocal", nonlocal.forces},
      {"ewald", system.ewald.forces},
      {"local", system.local_potential.forces(output.field)},
      {"core_correction", system.core_density.forces(output.xc.potential)},
      // What is left of self-consistency, if the density moves with the atoms.
      {"scf_correction", system.atomic_density.forces(add(output.screening, input.screening, -1))}};
}

std::map<std::string, Matrix3> Calculation::stress() const {
  const Sphere& sphere = system.sphere();
  Matrix3 kinetic{};
  for (const Bands& each : bands) kinetic = add(kinetic, each.kinetic_stress());
  system.ranks.all.sum(kinetic.values);
  Matrix3 xc = output.xc.gradient_stress;
  const double dilution = sphere.integral(output.field, output.xc.potential) - output.xc.energy;
  for (int i = 0; i < 3; ++i) xc[i][i] += dilution / sphere.volume();
  return {{"kinetic", kinetic},
          {"local", system.local_potential.stress(output.field)},
          {"nonlocal", nonlocal.stress},
          {"hartree", hartree_stress(sphere, output.field)},
          {"xc", xc},
          {"core_correction", system.core_density.stress(output.xc.potential)},
          {"ewald", system.ewald.stress}};
}

}  // namespace psammos::scf
