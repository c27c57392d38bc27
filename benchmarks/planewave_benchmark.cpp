#include "planewave_benchmark.hpp"

#include <cstdio>
#include <numbers>
#include <psammos/core/text.hpp>
#include <psammos/core/version.hpp>
#include <psammos/planewave/eigensolver.hpp>

#include "support/numbers.hpp"
#include "timing.hpp"
#include "usual_sequence.hpp"

namespace psammos::bench {
namespace {

using namespace planewave;
using drivers::Numbers;
using std::numbers::pi;

/// A problem with everything that H needs.
struct Model : LocalProblem {
  int bands;
  Atoms atoms{};
  Numbers d{};
};

Index3 parse_grid(const std::string& text) {
  const auto parts = split(text, "x");
  require(parts.size() == 1 || parts.size() == 3, "--grids: '", text, "' is neither N nor NxNxN");
  Index3 grid{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t length = parse_integer(parts[axis % parts.size()]).value_or(0);
    require(4 <= length && length <= 1024, "--grids: the lengths in '", text,
            "' must be from 4 to 1024");
    grid[axis] = int(length);
  }
  return grid;
}

/// The largest sphere whose products the grid holds.
Model model_for(const Index3& grid) {
  const Lattice cell({{{grid[0] - 1.0, 0, 0}, {0, grid[1] - 1.0, 0}, {0, 0, grid[2] - 1.0}}});
  const std::size_t points = std::size_t(grid[0]) * grid[1] * grid[2];
  const int bands = !on_gpu ? 4 : points > 4'000'000 ? 32 : 128;
  return {{make_sphere(cell, pi * pi / 8 * 0.999), grid, drivers::random_numbers(points, 1)},
          bands};
}

/// Silicon's sizes at 30 rydberg, with two shells each of s, p and d projectors. The potential is
/// a sum of the crystal's longest waves, and the projectors are Gaussians.
Model silicon(int cells, bool gamma_only) {
  const double edge = 10.26 * cells;
  const double cutoff = 15;
  const Lattice cell({{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}});
  const double k = 2 * pi / edge / 4;
  Model model{{gamma_only ? make_gamma_sphere(cell, cutoff) : make_sphere(cell, cutoff, {k, k, k}),
               fft_grid_for(cell, 4 * cutoff),
               {}},
              16 * cells * cells * cells};
  const int n = model.grid[0];
  for (int point = 0; point < n * n * n; ++point) {
    const Index3 at{point % n, point / n % n, point / n / n};
    const double turn = 2 * pi * cells / n;
    model.potential.push_back(
        -0.3 * (std::cos(turn * at[0]) * std::cos(turn * at[1]) * std::cos(turn * at[2]) +
                std::sin(turn * at[0]) * std::sin(turn * at[1]) * std::sin(turn * at[2])));
  }
  auto& shells = model.atoms.shells.emplace_back();
  for (int shell = 0; shell < 6; ++shell) {
    ProjectorShell& added = shells.emplace_back(ProjectorShell{shell / 2, {Numbers(600)}});
    for (int node = 0; node < 600; ++node) {
      const double q = node * RadialTable::step;
      added.form.values[node] =
          0.3 * std::pow(q / 2, added.l) * std::exp(-q * q / (4 + 4 * (shell % 2)));
    }
  }
  const Numbers noise = drivers::random_numbers(std::size_t{24} * cells * cells * cells, 2);
  for (int atom = 0; atom < 8 * cells * cells * cells; ++atom) {
    const Index3 home{atom / 8 % cells, atom / 8 / cells % cells, atom / 8 / cells / cells};
    Vector3& position = model.atoms.positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const double site = (atom % 4 == 3 || atom % 4 == axis ? 0 : 0.5) + (atom % 8 < 4 ? 0 : 0.25);
      position[axis] = 10.26 * (home[axis] + site) + 0.05 * noise[3 * atom + axis];
    }
    model.atoms.species.push_back(0);
    for (int i = 0; i < 18 * 18; ++i) model.d.push_back(i % 19 != 0 ? 0 : i < 19 * 8 ? 2 : -1);
  }
  return model;
}

template <class Policy>
Hamiltonian<Policy> make_hamiltonian(const Model& model, const AddLocal<Policy>& add_local = {}) {
  const ExecutionSpace space;
  Hamiltonian<Policy> hamiltonian(space, model.waves, model.grid,
                                  {.stored_projectors = bool(add_local)}, {add_local, {}});
  const std::vector<typename Policy::Storage> potential(model.potential.begin(),
                                                        model.potential.end());
  if (!add_local) hamiltonian.set_potential(space, upload(space, "potential", potential));
  hamiltonian.set_atoms(space, model.atoms);
  hamiltonian.set_couplings(space, model.d);
  return hamiltonian;
}

/// Times H on the same bands with one local part after another.
template <class Policy>
class Race {
  using Real = typename Policy::Storage;

 public:
  Race(const Model& model, int repeats)
      : model_(model), repeats_(repeats), rows_(model.waves.miller.size()) {
    // Seven bands' worth of numbers, repeated, are quicker to make than all.
    const Numbers numbers = drivers::random_numbers(2 * rows_ * 7, 3);
    std::vector<Real> psi(2 * rows_ * model.bands);
    for (std::size_t i = 0; i < psi.size(); i += numbers.size())
      std::copy_n(numbers.begin(), std::min(numbers.size(), psi.size() - i), psi.begin() + i);
    for (std::size_t i = 1; model.waves.gamma_only && i < psi.size(); i += 2 * rows_) psi[i] = 0;
    psi_ = upload(space_, "psi", psi);
    h_psi_ = allocate<Real>(space_, "h_psi", psi.size());
  }

  void print_ours() {
    ours_ = microseconds({});
    expected_ = last_band();
    std::printf(" %9.2f", ours_);
  }

  /// The peer's best batch size counts.
  void print_peer(AddLocal<Policy> (*make)(const LocalProblem&, int)) {
    double best = HUGE_VAL;
    double difference = 0;
    const int transforms = model_.bands / (model_.waves.gamma_only ? 2 : 1);
    for (const int batch : {1, 2, 4, 16, 64}) {
      if (transforms % batch != 0 || (batch > 1 && !on_gpu) ||
          batch * model_.potential.size() > 1U << 27)
        continue;
      const AddLocal<Policy> peer = make(model_, batch);
      if (!peer) return;
      best = std::min(best, microseconds(peer));
      difference = std::max(difference, drivers::relative_difference(last_band(), expected_));
    }
    std::printf(" %9.2f %6.2f %8.0e", best, best / ours_, difference);
  }

 private:
  Bands<Policy> bands_in(const DeviceArray<Real>& numbers) const {
    return {reinterpret_cast<Complex<Real>*>(numbers.data()), rows_, model_.bands, rows_};
  }

  double microseconds(const AddLocal<Policy>& add_local) {
    Hamiltonian<Policy> hamiltonian = make_hamiltonian<Policy>(model_, add_local);
    return 1e6 / model_.bands * median_seconds(repeats_, [&] {
             hamiltonian.apply(space_, bands_in(psi_), bands_in(h_psi_));
           });
  }

  Numbers last_band() const {
    const auto band = download(
        space_, DeviceArray<Real>(h_psi_.data() + 2 * rows_ * (model_.bands - 1), 2 * rows_));
    return {band.begin(), band.end()};
  }

  ExecutionSpace space_;
  const Model& model_;
  int repeats_;
  std::int64_t rows_;
  DeviceArray<Real> psi_;
  DeviceArray<Real> h_psi_;
  double ours_ = 0;
  Numbers expected_;
};

template <class Policy>
void print_race(const std::string& name, const Model& model, const PlanewaveSettings& settings) {
  std::printf("%-22s %8zu", name.c_str(), model.waves.miller.size());
  Race<Policy> race(model, settings.repeats);
  race.print_ours();
  if (!settings.skip_peers) race.print_peer(usual_sequence<Policy>);
  if (!settings.skip_peers && model.d.empty()) race.print_peer(specialist_sequence<Policy>);
  std::printf("\n");
  std::fflush(stdout);
}

void print_solver(const Model& model) {
  const ExecutionSpace space;
  auto hamiltonian = make_hamiltonian<DoublePrecision>(model);
  auto draft = make_hamiltonian<SinglePrecision>(model);
  std::printf("\n%d bands from a random start to a residual of 1e-6\n%-22s %10s %10s %12s\n",
              model.bands, "", "ms", "iterations", "H psi/band");
  for (const auto& [depth, drafted] : {std::pair{2, false}, {3, false}, {4, false}, {4, true}}) {
    const BandView<double> psi("psi", hamiltonian.size(), model.bands);
    Solution solution;
    const double seconds =
        median_seconds(1, [&, options = SolverOptions{.depth = depth}, uses_draft = drafted] {
          Kokkos::deep_copy(space, psi, Complex<double>());
          solution = uses_draft ? solve(space, hamiltonian, draft, psi, options)
                                : solve(space, hamiltonian, psi, options);
        });
    std::printf("depth %d%-15s %10.1f %10d %12.1f%s\n", depth, drafted ? ", single first" : "",
                1e3 * seconds, solution.iterations, double(solution.applications) / model.bands,
                solution.stop == Stop::converged ? "" : "  not converged");
  }
}

}  // namespace

void run_planewave_benchmark(const PlanewaveSettings& settings) {
  const auto wants = [&](const char* part) {
    return std::count(settings.parts.begin(), settings.parts.end(), part) > 0;
  };
  require(host_threads(ExecutionSpace()) == 1 || settings.skip_peers,
          "the baseline's transforms use one thread: set OMP_NUM_THREADS=1, or give --no-peers");
  std::printf(
      "psammos %s on %s\nMicroseconds per band, medians of %d runs. Peers run at their best batch "
      "size.\n",
      version().c_str(), describe_back_end().c_str(), settings.repeats);
  std::printf("\n%-22s %8s %9s %9s %6s %8s %9s %6s %8s\n", "", "waves", "psammos", "usual", "ratio",
              "differs", specialist_name, "ratio", "differs");
  for (const std::string& grid :
       wants("double") || wants("single") ? settings.grids : std::vector<std::string>()) {
    const Model model = model_for(parse_grid(grid));
    if (wants("double")) print_race<DoublePrecision>(grid + " double", model, settings);
    if (wants("single")) print_race<SinglePrecision>(grid + " single", model, settings);
  }
  if (wants("hamiltonian")) {
    print_race<DoublePrecision>("whole H at a k-point", silicon(settings.cells_per_edge, false),
                                settings);
    print_race<DoublePrecision>("whole H at Gamma", silicon(settings.cells_per_edge, true),
                                settings);
  }
  if (wants("solver")) print_solver(silicon(settings.cells_per_edge, false));
}

}  // namespace psammos::bench
