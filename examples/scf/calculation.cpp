#include "scf/calculation.hpp"

#include <algorithm>

#include "scf/mixer.hpp"

namespace psammos::scf {
namespace {

// Residual norms of bands.
constexpr double first_tolerance = 0.1;
constexpr double empty_band_tolerance = 3e-3;
constexpr double least_tolerance = 1e-11;

/// The residual norm at which the bands' own error is about this share of `error`.
double tolerance_for(double error, double share, double electrons) {
  return std::max(least_tolerance, std::sqrt(share * error / electrons));
}

}  // namespace

Density::Density(const System& system, const Field& valence)
    : field(valence),
      hartree_energy(scf::hartree_energy(system.sphere(), valence)),
      xc(exchange_correlation(system.functional, system.sphere(), system.dense,
                              add(valence, system.core_density.field()), system.ranks.all)),
      screening(add(hartree_potential(system.sphere(), valence), xc.potential)) {}

Calculation::Calculation(System& fixed, Timings& clock)
    : system(fixed), timings(clock), plane_waves(fixed.input.k_points.size()) {
  timings.time("set-up", [&] {
    system.ranks.all.together([&] {
      for (std::int64_t k = 0; k < system.ranks.k_points.count; ++k) {
        bands.emplace_back(system, system.input.k_points[k_point_of(k)]);
        if (system.ranks.pool.rank() == 0) plane_waves[k_point_of(k)] = double(bands[k].size());
      }
    });
    system.ranks.all.sum(plane_waves);
    const double most = std::ranges::max(plane_waves);
    solvers.emplace(system.ranks.pool, bands.size(), std::int64_t(most) * system.bands);
  });
}

void Calculation::run(const std::function<void(const Iteration&)>& report) {
  const Sphere& sphere = system.sphere();
  Field next = starting_density(system);
  Mixer mixer(sphere, system.input, next);
  double tolerance = first_tolerance;
  // Only bands whose residuals have all been checked can end the run.
  bool may_end = false;
  while (last.number < system.input.max_iterations) {
    last = {last.number + 1};
    timings.time("potential", [&] { input = Density(system, next); });
    update_hamiltonians();
    // An error that is lost in the bands' own says nothing, so those are improved first.
    bool solved = false;
    Field residual;
    for (bool trusted = false; !trusted;) {
      solved = diagonalise({.tolerance = tolerance,
                            .depth = 3,
                            .loose_tolerance = empty_band_tolerance,
                            .recheck_all = may_end});
      output.field = sum_density();
      residual = add(output.field, input.field, -1);
      last.error = hartree_energy(sphere, residual);
      // Ranks that differed in rounding could take different turns, or drift apart.
      system.ranks.all.broadcast(last.error);
      require(std::isfinite(last.error), "the density is not finite in iteration ", last.number);
      const double goal = std::max(last.error, system.input.threshold);
      trusted = tolerance <= tolerance_for(goal, 2, system.electrons) &&
                (may_end || last.error >= system.input.threshold);
      may_end = last.error < 30 * system.input.threshold;
      tolerance = std::min(tolerance, tolerance_for(goal, 0.02, system.electrons));
    }
    last.energy = occupations.band_energy - sphere.integral(input.field, input.screening) +
                  input.hartree_energy + input.xc.energy + system.ewald.energy +
                  occupations.minus_ts;
    converged = solved && last.error < system.input.threshold;
    report(last);
    if (converged) break;
    timings.time("mixing", [&] {
      next = mixer.next(input.field, residual);
      system.ranks.all.broadcast({}, next);
    });
  }
  timings.time("potential", [&] { output = Density(system, output.field); });
  if (system.input.forces || system.input.stress)
    timings.time("forces and stress", [&] { differentiate_projectors(); });
}

void Calculation::update_hamiltonians() {
  const Field potential = total_potential();
  std::vector<double> d = system.bare_d;
  if (auto& augmentation = system.augmentation) {
    timings.time("augmentation D", [&] {
      const auto packed = zeros<double>(augmentation->packed_size());
      augmentation->compute_d({}, system.share_of(potential), packed);
      const std::vector<double> screening = augmentation->unpack(download({}, packed));
      for (std::size_t i = 0; i < d.size(); ++i) d[i] += screening[i];
    });
  }
  const GridValues on_grid = system.smooth.to_real_space(potential);
  for (Bands& each : bands) each.set_potential(on_grid, d);
}

/// Lets the emptier bands at this k-point be less accurate.
planewave::SolverOptions Calculation::options_for(std::size_t own,
                                                  planewave::SolverOptions options) const {
  if (!system.input.accurate_empty_bands && !occupations.fractions.empty()) {
    // A band's error reaches the density in proportion to its occupation.
    const std::vector<double>& fractions = occupations.fractions[k_point_of(own)];
    int& first = options.first_loose_band = system.bands;
    while (first > 0 && std::abs(fractions[first - 1]) * empty_band_tolerance < options.tolerance)
      --first;
  }
  return options;
}

/// Returns whether all bands met their tolerance.
bool Calculation::diagonalise(const planewave::SolverOptions& options) {
  // The eigenvalues of all k-points, and then two totals.
  std::vector<double> found(system.bands * plane_waves.size() + 2);
  double& unsolved = found[found.size() - 2];
  double& all_vectors = found.back();
  double seconds = 0;
  std::int64_t vectors = 0;
  timings.time("eigensolver", [&] {
    std::vector<planewave::Solution> solutions(bands.size());
    solvers->for_each(
        [&](const ExecutionSpace& space, planewave::Eigensolver<>& solver, std::size_t k) {
          solutions[k] = bands[k].solve(space, solver, options_for(k, options));
        });
    for (std::size_t k = 0; k < bands.size(); ++k) {
      const planewave::Solution& solution = solutions[k];
      seconds += solution.application_seconds;
      vectors += solution.applications;
      if (system.ranks.pool.rank() > 0) continue;
      std::copy_n(solution.eigenvalues.begin(), system.bands, &found[system.bands * k_point_of(k)]);
      unsolved += solution.stop == planewave::Stop::iteration_limit ? 1 : 0;
      all_vectors += double(solution.applications);
    }
    system.ranks.all.sum(found);
  });
  timings.add("  H and S psi, by vector", seconds, vectors);
  last.applications += all_vectors / double(system.bands * plane_waves.size());
  eigenvalues.clear();
  for (std::size_t k = 0; k < plane_waves.size(); ++k)
    eigenvalues.emplace_back(&found[system.bands * k], &found[system.bands * (k + 1)]);
  occupations = occupy(system.input, system.electrons, eigenvalues);
  for (std::size_t k = 0; k < bands.size(); ++k)
    bands[k].occupy(occupations.fractions[k_point_of(k)]);
  return unsolved == 0;
}

Field Calculation::sum_density() {
  auto& augmentation = system.augmentation;
  const Communicator& ranks = system.ranks.all;
  Field density;
  timings.time("density", [&] {
    const GridValues on_grid = zeros<double>(system.smooth.points());
    for (Bands& each : bands) each.add_density(on_grid);
    ranks.sum({}, on_grid);
    density = system.smooth.to_field(on_grid);
    if (!augmentation) return;
    density_matrices = zeros<double>(augmentation->packed_size());
    for (Bands& each : bands) each.add_density_matrices(*augmentation, density_matrices);
    ranks.sum({}, density_matrices);
  });
  if (!augmentation) return density;
  timings.time("augmentation density", [&] {
    augmentation->add_density({}, density_matrices, system.share_of(density));
    ranks.gather({}, density.data(), ranks.even_starts(std::int64_t(density.size())));
  });
  return density;
}

}  // namespace psammos::scf
