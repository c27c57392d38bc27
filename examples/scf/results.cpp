#include <psammos/core/version.hpp>

#include "scf/k_points.hpp"
#include "scf/report.hpp"

namespace psammos::scf {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kbar_per_atomic_unit = 294210.15697;

Json list_of(const Vector3& vector, double scale = 1) {
  return {scale * vector[0], scale * vector[1], scale * vector[2]};
}

template <class Vectors>
Json table_of(const Vectors& vectors, double scale = 1) {
  Json rows = Json::array();
  for (const Vector3& vector : vectors) rows.push_back(list_of(vector, scale));
  return rows;
}

void describe_system(const System& system, Json& json) {
  const Input& input = system.input;
  json["functional"] = system.functional.name();
  for (std::size_t s = 0; s < input.labels.size(); ++s)
    json["pseudopotentials"][input.labels[s]] = input.pseudopotentials[s].filename().string();
  json["lattice_vectors_bohr"] = table_of(Matrix3{input.cell[0], input.cell[1], input.cell[2]});
  for (const int species : input.species) json["species"].push_back(input.labels[species]);
  json["positions_bohr"] = table_of(input.positions);
  json["gamma_only"] = input.gamma_only;
  json["ecutwfc_Ry"] = input.wave_cutoff / rydberg;
  json["ecutrho_Ry"] = input.density_cutoff / rydberg;
  for (const auto& [name, grid] : {std::pair{"dense", &system.dense}, {"smooth", &system.smooth}}) {
    json[concat("fft_grid_", name)] = grid->lengths().values;
    json[concat("num_g_", name)] = input.gamma_only ? grid->waves() : 2 * grid->waves() - 1;
  }
  json["num_electrons"] = system.electrons;
  json["num_bands"] = system.bands;
  const char* const names[] = {"", "gaussian", "mp", "mv", "fd"};
  json["smearing"] = input.smearing == Smearing::none
                         ? Json()
                         : Json{{"kind", names[int(input.smearing)]},
                                {"width_Ry", input.smearing_width / rydberg}};
}

void describe_energies(const Calculation& calculation, Json& json) {
  double total = 0;
  for (const auto& [name, energy] : calculation.energies()) {
    json["energy_terms_Ry"][name] = energy / rydberg;
    total += energy;
  }
  json["total_energy_Ry"] = total / rydberg;
  const System& system = calculation.system;
  json["band_energy_Ry"] = calculation.occupations.band_energy / rydberg;
  json["integral_vxc_rho_Ry"] =
      system.sphere().integral(calculation.output.field, calculation.output.xc.potential) / rydberg;
  json["fermi_energy_Ha"] = calculation.occupations.fermi_level;
  if (system.input.smearing != Smearing::none) return;
  json["highest_occupied_Ha"] = calculation.occupations.fermi_level;
  const auto first_empty = std::lround(system.electrons / 2);
  if (first_empty == system.bands) return;
  double lowest = HUGE_VAL;
  for (const auto& eigenvalues : calculation.eigenvalues)
    lowest = std::min(lowest, eigenvalues[first_empty]);
  json["lowest_unoccupied_Ha"] = lowest;
}

void describe_forces(const Calculation& calculation, Json& json) {
  Forces total;
  for (const auto& [name, forces] : calculation.forces()) {
    json["force_terms_Ry_per_bohr"][name] = table_of(forces, 1 / rydberg);
    total = add(total, forces);
  }
  Vector3 net{};
  for (const Vector3& force : total) net = add(net, force);
  for (Vector3& force : total) force = add(force, net, -1 / double(total.size()));
  json["forces_Ry_per_bohr"] = table_of(total, 1 / rydberg);
}

void describe_stress(const Calculation& calculation, Json& json) {
  Matrix3 total{};
  for (const auto& [name, term] : calculation.stress()) {
    Matrix3 symmetric{};
    for (int i = 0; i < 9; ++i)
      symmetric[i / 3][i % 3] = (term[i / 3][i % 3] + term[i % 3][i / 3]) / 2;
    json["stress_terms_kbar"][name] = table_of(symmetric, kbar_per_atomic_unit);
    total = add(total, symmetric);
  }
  json["stress_Ry_per_bohr3"] = table_of(total, 1 / rydberg);
}

}  // namespace

Json results_of(const Calculation& calculation) {
  const Input& input = calculation.system.input;
  Json json{{"program", "psammos-scf"}, {"version", version()}};
  describe_system(calculation.system, json);
  json["converged"] = calculation.converged;
  json["scf_iterations"] = calculation.last.number;
  json["scf_error_Ry"] = calculation.last.error / rydberg;
  describe_energies(calculation, json);
  if (input.forces)
    calculation.timings.time("forces and stress", [&] { describe_forces(calculation, json); });
  if (input.stress)
    calculation.timings.time("forces and stress", [&] { describe_stress(calculation, json); });
  for (std::size_t k = 0; k < input.k_points.size(); ++k) {
    json["k_points"].push_back({{"k_crystal", list_of(to_crystal(input.cell, input.k_points[k].k))},
                                {"k_cartesian_inv_bohr", list_of(input.k_points[k].k)},
                                {"weight", input.k_points[k].weight},
                                {"num_plane_waves", std::int64_t(calculation.plane_waves[k])},
                                {"eigenvalues_Ha", calculation.eigenvalues[k]},
                                {"occupations", calculation.occupations.fractions[k]}});
  }
  return json;
}

}  // namespace psammos::scf
