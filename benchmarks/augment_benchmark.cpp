#include "augment_benchmark.hpp"

#include <numbers>
#include <psammos/planewave/elementwise.hpp>

#include "support/numbers.hpp"
#include "timing.hpp"
#include "usual_augmentation.hpp"

namespace psammos::bench {
namespace {

using namespace augment;
using drivers::Numbers;
using planewave::matrix_in;
using Value = UsualAugmentation::Value;

const std::vector<int> shells{0, 0, 1, 1, 2, 2};

/// About `count` G up to 300 rydberg. The cell is triclinic, so that only G and -G share a shell.
planewave::PlaneWaves sphere_of(double count) {
  const double cutoff = 150;
  const double a =
      std::cbrt(count * 6 * std::numbers::pi * std::numbers::pi) / std::sqrt(2 * cutoff);
  return planewave::make_sphere(
      Lattice({{{a, 0, 0}, {0.1371 * a, 1.0931 * a, 0}, {-0.0713 * a, 0.2113 * a, a / 1.0931}}}),
      cutoff);
}

template <class Layout>
Kokkos::View<double***, Layout, MemorySpace> gaussians(const DeviceArray<double>& lengths,
                                                       bool slopes) {
  Kokkos::View<double***, Layout, MemorySpace> view("radial", 21, 5, lengths.size());
  planewave::for_each_element(
      ExecutionSpace(), "gaussians", std::int64_t(lengths.size()), 21 * 5,
      KOKKOS_LAMBDA(std::int64_t shell, std::int64_t i) {
        const double q = lengths(shell);
        const int l = int(i / 21);
        const double width = 0.01 + 0.001 * double(i % 21);
        const double value = std::pow(q / 8, l) * std::exp(-width * q * q);
        view(i % 21, l, shell) = !slopes ? value : q > 0 ? (l / q - 2 * width * q) * value : 0;
      });
  return view;
}

struct AugmentRace {
  /// Each side leaves its answer where `read` finds it. `fill` is the time to write as much.
  template <class Ours, class Usual, class Read>
  void operator()(const std::string& name, const Ours& ours, const Usual& usual, const Read& read,
                  double fill = NAN) const {
    const double our_time = median_seconds(report.repeats(), ours);
    const Numbers our_result = read();
    const double usual_time = median_seconds(report.repeats(), usual);
    report.add({input,
                name,
                our_time,
                {{"usual", usual_time, drivers::relative_difference(our_result, read())}},
                fill / our_time});
  }

  Report& report;
  std::string input;
};

std::vector<Vector3> random_positions(int atoms, double volume) {
  const Numbers noise = drivers::random_numbers(std::size_t{3} * atoms, 1);
  std::vector<Vector3> positions(atoms);
  for (int i = 0; i < 3 * atoms; ++i) positions[i / 3][i % 3] = std::cbrt(volume) * noise[i] / 2;
  return positions;
}

/// Leaves Q(G) in `q`.
void race_operator(const AugmentRace& race, const std::string& layout, const GVectors& g,
                   const Species& species, const UsualAugmentation& usual, Columns<double> q) {
  const ExecutionSpace space;
  const DeviceArray<double> storage(q.data, q.rows * q.columns);
  const auto read = [&] {
    return download(space, DeviceArray<double>(&q(0, q.columns - 64), 64 * q.rows));
  };
  const double fill =
      median_seconds(race.report.repeats(), [&] { Kokkos::deep_copy(space, storage, 0.0); });
  race(
      "derivative" + layout,
      [&] { compute_q_derivative(space, species.pairs, g, species.values, species.slopes, 1, q); },
      [&] { usual.compute_q(q, 1); }, read, fill);
  race(
      "Q(G)" + layout, [&] { compute_q(space, species.pairs, g, species.values, q); },
      [&] { usual.compute_q(q); }, read, fill);
}

void race_consumers(const AugmentRace& race, const GVectors& g, const Species& species,
                    const UsualAugmentation& usual, Columns<double> q, int atoms) {
  const ExecutionSpace space;
  const std::vector<Vector3> positions = random_positions(atoms, g.volume());
  const auto on_device = upload(space, "positions", positions);
  Augmentation ours(space, g, {species}, std::vector<int>(atoms), positions);
  const auto matrices = upload(space, "matrices", drivers::random_numbers(ours.packed_size(), 2));
  const auto by_atom = matrix_in<double>(matrices, q.rows, atoms);
  const auto numbers = upload(space, "potential", drivers::random_numbers(2 * g.size(), 3));
  const auto potential = matrix_in<Value>(numbers, g.size(), 1);

  const auto sums = allocate<double>(space, "density", 2 * g.size());
  const auto density = matrix_in<Value>(sums, g.size(), 1);
  const auto take = [&](const DeviceArray<double>& array) {
    Numbers values = download(space, array);
    Kokkos::deep_copy(space, array, 0.0);
    return values;
  };
  take(sums);
  race(
      concat("density, ", atoms, " atoms"), [&] { ours.add_density(space, matrices, density); },
      [&] { usual.add_density(q, on_device, by_atom, density.data); }, [&] { return take(sums); });

  const auto d = allocate<double>(space, "d", matrices.size());
  race(
      concat("D, ", atoms, " atoms"), [&] { ours.compute_d(space, potential, d); },
      [&] { usual.compute_d(q, on_device, potential.data, matrix_in<double>(d, q.rows, atoms)); },
      [&] { return take(d); });

  const auto components = allocate<double>(space, "stress", 9);
  Numbers stress(9);
  race(
      concat("stress, ", atoms, " atoms"),
      [&] {
        const Matrix3 result = ours.stress(space, matrices, potential);
        for (int i = 0; i < 9; ++i) stress[i] = result[i % 3][i / 3];
      },
      [&] {
        Kokkos::deep_copy(space, components, 0.0);
        usual.add_stress(on_device, by_atom, potential.data, components.data());
        stress = download(space, components);
      },
      [&] { return stress; });
}

}  // namespace

void run_augment_benchmark(const AugmentSettings& settings, Report& report) {
  const ExecutionSpace space;
  const Numbers suitable = on_gpu ? Numbers{1e5, 1e6, 4e6} : Numbers{1e5};
  for (const double count : settings.g_vectors.empty() ? suitable : settings.g_vectors) {
    const planewave::PlaneWaves waves = sphere_of(count);
    const planewave::Shells found = find_shells(waves);
    const GVectors g(space, waves, found);
    const auto lengths = upload(space, "lengths", found.lengths);
    const PairTable pairs(space, shells);
    const auto values = gaussians<Kokkos::LayoutLeft>(lengths, false);
    const auto slopes = gaussians<Kokkos::LayoutLeft>(lengths, true);
    const UsualAugmentation usual(shells, g, values, slopes);
    const auto storage = allocate<double>(space, "q", 2 * g.size() * pairs.pairs());
    const auto q = matrix_in<double>(storage, pairs.pairs(), 2 * g.size());
    const AugmentRace race{report, concat(std::int64_t(count), " G")};
    // The layout that RadialTables gives. The baseline has its own best one throughout.
    const Species species{pairs, gaussians<Kokkos::LayoutRight>(lengths, false),
                          gaussians<Kokkos::LayoutRight>(lengths, true)};
    race_operator(race, "", g, species, usual, q);
    race_operator(race, ", LayoutLeft", g, {pairs, values, slopes}, usual, q);
    for (const int atoms : settings.atoms) race_consumers(race, g, species, usual, q, atoms);
  }
}

void time_augment_on_ranks(Report& report) {
  constexpr int atoms = 64;
  const ExecutionSpace space;
  planewave::PlaneWaves waves = sphere_of(1e6);
  const Share own = report.ranks().share_of(std::int64_t(waves.miller.size()));
  waves.miller = std::vector(waves.miller.begin() + own.first, waves.miller.begin() + own.end());
  const planewave::Shells found = find_shells(waves);
  const GVectors g(space, waves, found);
  const Species species{
      PairTable(space, shells),
      gaussians<Kokkos::LayoutRight>(upload(space, "lengths", found.lengths), false)};
  Augmentation augmentation(space, g, {species}, std::vector<int>(atoms),
                            random_positions(atoms, g.volume()), report.ranks());
  const auto matrices =
      upload(space, "matrices", drivers::random_numbers(augmentation.packed_size(), 2));
  const auto d = allocate<double>(space, "d", matrices.size());
  const DeviceArray<Value> field("field", g.size());
  const std::string input = "augment, 64 atoms, 1000000 G";
  time_on_ranks(report, input, "density",
                [&] { augmentation.add_density(space, matrices, field); });
  time_on_ranks(report, input, "D", [&] { augmentation.compute_d(space, field, d); });
}

}  // namespace psammos::bench
