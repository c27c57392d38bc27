#include "scf/bands.hpp"

#include <psammos/planewave/elementwise.hpp>

#include "support/numbers.hpp"

namespace psammos::scf {
namespace {

using Vectors = planewave::Bands<DoublePrecision>;

planewave::Options options_for(const System& system) {
  // Every k-point keeps its workspace, so they share a budget.
  constexpr std::size_t all = std::size_t{16} << 30;
  const std::size_t least = std::size_t{256} * system.smooth.points() + (std::size_t{8} << 20);
  return {.workspace_bytes = std::max(least, all / 2 / system.ranks.k_points.count)};
}

/// Orbitals share the crystal's symmetry, and alone could miss a state of another.
void perturb(const ExecutionSpace& space, const Vectors& orbitals) {
  constexpr std::int64_t period = 8191;
  const auto noise = upload(space, "psammos::scf::noise", drivers::random_numbers(period + 1, 1));
  planewave::for_each_element(
      space, "psammos::scf::perturb", orbitals.rows, orbitals.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        const std::int64_t i = (g * (band + 1) + 97 * band) % period;
        orbitals(g, band) *= Complex(1 + 0.02 * noise(i), 0.02 * noise(i + 1));
      });
}

}  // namespace

Bands::Bands(const System& system, const KPoint& point)
    : system_(system),
      own_(system.ranks.pool.share_of(system.bands)),
      weight_(point.weight),
      waves_(system.input.gamma_only
                 ? planewave::make_gamma_sphere(system.input.cell, system.input.wave_cutoff)
                 : planewave::make_sphere(system.input.cell, system.input.wave_cutoff, point.k)),
      hamiltonian_({}, waves_, system.smooth.lengths(), options_for(system)) {
  require(system.bands <= size(), "ecutwfc gives ", size(), " plane waves, too few for ",
          system.bands, " bands");
  hamiltonian_.set_atoms({}, system.projectors);
}

void Bands::set_potential(const GridValues& potential, const std::vector<double>& d) {
  hamiltonian_.set_potential({}, potential);
  hamiltonian_.set_couplings({}, d, system_.charges);
}

void Bands::start(const ExecutionSpace& space, planewave::Eigensolver<>& solver) {
  const auto storage = atomic_functions(space, waves_, system_.orbitals);
  const Vectors orbitals = storage;
  perturb(space, orbitals);
  const std::int64_t count = std::min(orbitals.columns, size());
  if (count > system_.bands) {
    const Communicator& pool = system_.ranks.pool;
    const Share mixed = pool.share_of(count);
    solver.solve(space, hamiltonian_, orbitals.slice(mixed.first, mixed.count),
                 {.max_iterations = 0, .depth = 2});
    pool.gather(space, orbitals.data, pool.starts_with(mixed.count * orbitals.stride));
  }
  // The solver fills any further bands at random.
  psi_ = planewave::BandView<double>(Kokkos::view_alloc(space, std::string("psammos::scf::psi")),
                                     size(), own_.count);
  const std::int64_t given = std::clamp<std::int64_t>(count - own_.first, 0, own_.count);
  copy_columns(space, orbitals.slice(own_.first, given), Vectors(psi_));
}

planewave::Solution Bands::solve(const ExecutionSpace& space, planewave::Eigensolver<>& solver,
                                 const planewave::SolverOptions& options) {
  if (psi_.extent(0) == 0) start(space, solver);
  return solver.solve(space, hamiltonian_, psi_, options);
}

void Bands::occupy(const std::vector<double>& fractions) {
  std::vector<double> weights(fractions.begin() + own_.first, fractions.begin() + own_.end());
  while (!weights.empty() && std::abs(weights.back()) < 1e-14) weights.pop_back();
  for (double& weight : weights) weight *= weight_;
  weights_ = upload({}, "psammos::scf::weights", weights);
}

Vectors Bands::occupied() const { return Vectors(psi_).slice(0, std::int64_t(weights_.size())); }

void Bands::add_density(const GridValues& density) {
  hamiltonian_.add_density({}, occupied(), weights_, density);
}

void Bands::add_density_matrices(const augment::Augmentation& augmentation,
                                 const DeviceArray<double>& matrices) {
  const planewave::BandView<double> projections("psammos::scf::projections",
                                                hamiltonian_.projector_count(), weights_.size());
  hamiltonian_.project({}, occupied(), projections);
  augmentation.add_density_matrices({}, projections, weights_, matrices);
}

planewave::ProjectorDerivatives Bands::projector_derivatives(
    const std::vector<double>& eigenvalues) {
  const std::vector<double> own(eigenvalues.begin() + own_.first, eigenvalues.begin() + own_.end());
  auto derivatives = hamiltonian_.projector_derivatives(
      {}, occupied(), weights_, upload({}, "psammos::scf::eigenvalues", own));
  hamiltonian_.set_atoms({}, {});
  return derivatives;
}

Matrix3 Bands::kinetic_stress() const {
  std::vector<Vector3> on_host(waves_.miller.size());
  for (std::size_t g = 0; g < on_host.size(); ++g) on_host[g] = waves_.wave_vector(g);
  const auto vectors = upload({}, "psammos::scf::wave_vectors", on_host);
  const Vectors psi = occupied();
  const auto weights = weights_;
  const double scale = (waves_.gamma_only ? 2 : 1) / waves_.cell.volume();
  return sum_of_dyads(
      0, vectors.size(), KOKKOS_LAMBDA(std::int64_t g) {
        double sum = 0;
        for (std::int64_t band = 0; band < psi.columns; ++band)
          sum += weights(band) * (Kokkos::conj(psi(g, band)) * psi(g, band)).real();
        return Dyad{vectors(g), scale * sum};
      });
}

}  // namespace psammos::scf
