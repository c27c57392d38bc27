#include "scf/report.hpp"

#include <cstdio>
#include <psammos/core/version.hpp>

#include "support/runtime.hpp"

namespace psammos::scf {
namespace {

void print_rows(const nlohmann::ordered_json& results, const char* key, const char* title) {
  if (!results.contains(key)) return;
  std::printf("\n%s\n", title);
  for (const auto& row : results[key])
    std::printf("%16.8f%16.8f%16.8f\n", row[0].get<double>(), row[1].get<double>(),
                row[2].get<double>());
}

}  // namespace

void print_system(const System& system) {
  std::printf("psammos %s on %s\n", version().c_str(),
              drivers::describe_resources(system.ranks.all).c_str());
  std::printf("%zu atoms, %g electrons, %d bands, %zu k-points without symmetry, %s\n",
              system.input.positions.size(), system.electrons, system.bands,
              system.input.k_points.size(), system.functional.name().c_str());
  if (system.ranks.all.size() > 1)
    std::printf("pools of k-points: %d; ranks that share the bands of each: %d\n",
                system.ranks.pools, system.ranks.pool.size());
  const Index3 &dense = system.dense.lengths(), &smooth = system.smooth.lengths();
  std::printf("dense grid %d x %d x %d, smooth grid %d x %d x %d\n\n", dense[0], dense[1], dense[2],
              smooth[0], smooth[1], smooth[2]);
  std::printf("%9s %20s %12s %12s\n", "iteration", "energy (Ry)", "error (Ry)", "H psi/band");
  std::fflush(stdout);
}

void print_iteration(const Iteration& iteration) {
  std::printf("%9d %20.10f %12.2e %12.1f\n", iteration.number, iteration.energy / rydberg,
              iteration.error / rydberg, iteration.applications);
  std::fflush(stdout);
}

void print_results(const nlohmann::ordered_json& results) {
  std::printf("\n%-20s %20.10f Ry%s\n", "total energy", results["total_energy_Ry"].get<double>(),
              results["converged"].get<bool>() ? "" : ", not converged");
  for (const auto& term : results["energy_terms_Ry"].items())
    std::printf("  %-18s %20.10f\n", term.key().c_str(), term.value().get<double>());
  std::printf("%-20s %20.10f Ha\n",
              results["smearing"].is_null() ? "highest occupied" : "Fermi level",
              results["fermi_energy_Ha"].get<double>());
  print_rows(results, "forces_Ry_per_bohr", "forces (Ry/bohr)");
  print_rows(results, "stress_Ry_per_bohr3", "stress (Ry/bohr^3)");
}

void print_timings(const Timings& timings, double total_seconds) {
  std::printf("\n%-24s %10s %8s\n", "phase", "seconds", "calls");
  for (const Timings::Phase& phase : timings.phases)
    std::printf("%-24s %10.3f %8ld\n", phase.name.c_str(), phase.seconds, long(phase.calls));
  std::printf("%-24s %10.3f\n", "total", total_seconds);
}

}  // namespace psammos::scf
