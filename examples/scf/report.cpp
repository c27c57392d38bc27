#include "scf/report.hpp"

#include <cstdio>
#include <print>
#include <psammos/core/version.hpp>

#include "support/runtime.hpp"

namespace psammos::scf {
namespace {

void print_rows(const nlohmann::ordered_json& results, const char* key, const char* title) {
  if (!results.contains(key)) return;
  std::println("\n{}", title);
  for (const auto& row : results[key])
    std::println("{:16.8f}{:16.8f}{:16.8f}", row[0].get<double>(), row[1].get<double>(),
                 row[2].get<double>());
}

}  // namespace

void print_system(const System& system) {
  std::println("psammos {} on {}", version(), drivers::describe_resources(system.ranks.all));
  std::println("{} atoms, {:g} electrons, {} bands, {} k-points without symmetry, {}",
               system.input.positions.size(), system.electrons, system.bands,
               system.input.k_points.size(), system.functional.name());
  if (system.ranks.all.size() > 1)
    std::println("pools of k-points: {}; ranks that share the bands of each: {}",
                 system.ranks.pools, system.ranks.pool.size());
  const Index3 &dense = system.dense.lengths(), &smooth = system.smooth.lengths();
  std::println("dense grid {} x {} x {}, smooth grid {} x {} x {}\n", dense[0], dense[1], dense[2],
               smooth[0], smooth[1], smooth[2]);
  std::println("{:>9} {:>20} {:>12} {:>12}", "iteration", "energy (Ry)", "error (Ry)",
               "H psi/band");
  std::fflush(stdout);
}

void print_iteration(const Iteration& iteration) {
  std::println("{:9} {:20.10f} {:12.2e} {:12.1f}", iteration.number, iteration.energy / rydberg,
               iteration.error / rydberg, iteration.applications);
  std::fflush(stdout);
}

void print_results(const nlohmann::ordered_json& results) {
  std::println("\n{:20} {:20.10f} Ry{}", "total energy", results["total_energy_Ry"].get<double>(),
               results["converged"].get<bool>() ? "" : ", not converged");
  for (const auto& term : results["energy_terms_Ry"].items())
    std::println("  {:18} {:20.10f}", term.key(), term.value().get<double>());
  std::println("{:20} {:20.10f} Ha",
               results["smearing"].is_null() ? "highest occupied" : "Fermi level",
               results["fermi_energy_Ha"].get<double>());
  print_rows(results, "forces_Ry_per_bohr", "forces (Ry/bohr)");
  print_rows(results, "stress_Ry_per_bohr3", "stress (Ry/bohr^3)");
}

void print_timings(const Timings& timings, double total_seconds) {
  std::println("\n{:24} {:>10} {:>8}", "phase", "seconds", "calls");
  for (const Timings::Phase& phase : timings.phases)
    std::println("{:24} {:10.3f} {:8}", phase.name, phase.seconds, phase.calls);
  std::println("{:24} {:10.3f}", "total", total_seconds);
}

}  // namespace psammos::scf
