#include "planewave_benchmark.hpp"

#include <algorithm>
#include <psammos/core/text.hpp>
#include <psammos/planewave/eigensolver.hpp>

#include "planewave_models.hpp"
#include "timing.hpp"

namespace psammos::bench {
namespace {

using namespace planewave;
using drivers::Numbers;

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

/// Times H on the same bands with one local part after another.
template <class Policy>
class LocalRace {
  using Real = Policy::Storage;

 public:
  LocalRace(const Model& model, int repeats)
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

  double time_ours() {
    const double seconds = seconds_per_band({});
    expected_ = last_band();
    return seconds;
  }

  /// The peer's best batch size counts.
  void add_peer(const char* name, AddLocal<Policy> (*make)(const LocalProblem&, int), Row& row) {
    double best = HUGE_VAL;
    double difference = 0;
    const int transforms = model_.bands / (model_.waves.gamma_only ? 2 : 1);
    for (const int batch : {1, 2, 4, 16, 64}) {
      if (transforms % batch != 0 || (batch > 1 && !on_gpu) ||
          batch * model_.potential.size() > 1U << 27)
        continue;
      const AddLocal<Policy> peer = make(model_, batch);
      if (!peer) return;
      best = std::min(best, seconds_per_band(peer));
      difference = std::max(difference, drivers::relative_difference(last_band(), expected_));
    }
    row.peers.push_back({name, best, difference});
  }

 private:
  Bands<Policy> bands_in(const DeviceArray<Real>& numbers) const {
    return {reinterpret_cast<Complex<Real>*>(numbers.data()), rows_, model_.bands, rows_};
  }

  double seconds_per_band(const AddLocal<Policy>& add_local) {
    Hamiltonian<Policy> hamiltonian = make_hamiltonian<Policy>(model_, add_local);
    return 1.0 / model_.bands * median_seconds(repeats_, [&] {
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
  Numbers expected_;
};

template <class Policy>
void race(const std::string& input, const std::string& call, const Model& model,
          const PlanewaveSettings& settings, Report& report) {
  LocalRace<Policy> race(model, report.repeats());
  Row row{input, call, race.time_ours()};
  if (!settings.skip_peers) race.add_peer("usual", usual_sequence<Policy>, row);
  if (!settings.skip_peers && model.d.empty())
    race.add_peer(specialist_name, specialist_sequence<Policy>, row);
  report.add(row);
}

/// From a random start to the default tolerance.
void time_solver(const std::string& input, const Model& model, Report& report) {
  const ExecutionSpace space;
  auto hamiltonian = make_hamiltonian<DoublePrecision>(model);
  auto draft = make_hamiltonian<SinglePrecision>(model);
  for (const auto& [depth, drafted] : {std::pair{2, false}, {3, false}, {4, false}, {4, true}}) {
    const BandView<double> psi("psi", hamiltonian.size(), model.bands);
    Solution solution;
    const double seconds =
        median_seconds(1, [&, options = SolverOptions{.depth = depth}, uses_draft = drafted] {
          Kokkos::deep_copy(space, psi, Complex<double>());
          solution = uses_draft ? solve(space, hamiltonian, draft, psi, options)
                                : solve(space, hamiltonian, psi, options);
        });
    report.add({.input = input,
                .call = concat("solve, depth ", depth, drafted ? ", single first" : ""),
                .seconds = seconds,
                .note = concat(solution.iterations, " iterations",
                               solution.stop == Stop::converged ? "" : ", not converged")});
  }
}

/// An SCF step's work on this rank's k-points and bands.
void time_step(const std::string& input, const Model& model, int k_points, Report& report) {
  const ExecutionSpace space;
  const Communicator& all = report.ranks();
  const Communicator band_ranks = k_points == 1 ? all : Communicator();
  const std::int64_t bands = band_ranks.share_of(model.bands).count;
  auto hamiltonian = make_hamiltonian<DoublePrecision>(model);
  Eigensolver<> solver(band_ranks);
  const BandView<double> psi("psi", hamiltonian.size(), bands);
  const auto weights = upload(space, "weights", Numbers(bands, 2));
  const DeviceArray<double> density("density", model.potential.size());
  time_on_ranks(report, input, "4 iterations and the density", [&] {
    Kokkos::deep_copy(space, density, 0.0);
    for (std::int64_t k = k_points == 1 ? 1 : all.share_of(k_points).count; k > 0; --k) {
      Kokkos::deep_copy(space, psi, Complex<double>());
      solver.solve(space, hamiltonian, psi, {.max_iterations = 4, .depth = 3});
      hamiltonian.add_density(space, psi, weights, density);
    }
    all.sum(space, density);
  });
}

}  // namespace

void run_planewave_benchmark(const PlanewaveSettings& settings, Report& report) {
  const auto wants = [&](const char* part) { return std::ranges::contains(settings.parts, part); };
  require(host_threads(ExecutionSpace()) == 1 || settings.skip_peers,
          "the baseline's transforms use one thread: set OMP_NUM_THREADS=1, or give --no-peers");
  for (const std::string& grid :
       wants("double") || wants("single") ? settings.grids : std::vector<std::string>()) {
    const Model model = model_for(parse_grid(grid));
    if (wants("double"))
      race<DoublePrecision>(grid, "V psi per band, double", model, settings, report);
    if (wants("single"))
      race<SinglePrecision>(grid, "V psi per band, single", model, settings, report);
  }
  const int cells = settings.cells_per_edge;
  const std::string crystal = concat(8 * cells * cells * cells, " Si");
  if (wants("hamiltonian")) {
    race<DoublePrecision>(crystal, "H psi per band at a k-point", silicon(cells, false), settings,
                          report);
    race<DoublePrecision>(crystal, "H psi per band at Gamma", silicon(cells, true), settings,
                          report);
  }
  if (wants("solver")) time_solver(crystal, silicon(cells, false), report);
}

void survey_planewave(Report& report) {
  const ExecutionSpace space;
  const PlanewaveSettings settings{.skip_peers = host_threads(space) > 1};
  // Tiny, with the factors 7, 11 and 13, prime, and like a slab's.
  for (const char* grid : {"18", "44x52x56", "77", "61", "30x30x240"})
    race<DoublePrecision>(grid, "V psi per band, double", model_for(parse_grid(grid)), settings,
                          report);
  Model lone = model_for(parse_grid("61"));
  lone.bands = 1;
  race<DoublePrecision>("61", "V psi, one band", lone, settings, report);
  for (const int bands : {1, on_gpu ? 4096 : 256}) {
    Model model = silicon(1, false);
    model.bands = bands;
    race<DoublePrecision>("8 Si", concat("H psi per band, ", bands, " at once"), model, settings,
                          report);
  }
  for (const int cells : {1, 2}) {
    const Model model = silicon(cells, false);
    const std::string input = concat(8 * cells * cells * cells, " Si");
    const auto time = [&](const char* call, const auto& action) {
      report.add({input, call, median_seconds(report.repeats(), action)});
    };
    auto hamiltonian = make_hamiltonian<DoublePrecision>(model);
    const BandView<double> psi("psi", hamiltonian.size(), model.bands);
    const auto weights = upload(space, "weights", Numbers(model.bands, 2));
    const DeviceArray<double> density("density", model.potential.size());
    Eigensolver<> solver;
    time("set-up", [&] { make_hamiltonian<DoublePrecision>(model); });
    time("solve, 2 iterations", [&] { solver.solve(space, hamiltonian, psi, {0, 2}); });
    time("density", [&] { hamiltonian.add_density(space, psi, weights, density); });
    time("forces and stress", [&] { hamiltonian.projector_derivatives(space, psi, weights); });
  }
  time_step("8 Si, 32 k-points", silicon(1, false), 32, report);
}

void time_planewave_on_ranks(Report& report) {
  time_step("planewave, 8 Si, 32 k-points", silicon(1, false), 32, report);
  time_step("planewave, 64 Si, 128 bands", silicon(2, false), 1, report);
}

}  // namespace psammos::bench
