#include <psammos/planewave/eigensolver.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "planewave/model.hpp"
#include "ranks/world.hpp"

namespace psammos::test {
namespace {

using namespace planewave;
using Kind = Model::Kind;
using Vectors = Bands<DoublePrecision>;

constexpr int bands = 7;
constexpr SolverOptions tight{.tolerance = 1e-10};

Dense read(const Vectors& vectors) {
  const OnDevice<double> copy(Dense(vectors.rows, vectors.columns));
  copy_columns({}, vectors, Vectors(copy.view()));
  return copy.read();
}

/// The serial solution, and what follows from it whatever the phases of the bands.
struct Expected {
  explicit Expected(const Model& model)
      : hamiltonian(model.hamiltonian<DoublePrecision>()), psi("psi", hamiltonian.size(), bands) {
    eigenvalues = solve({}, hamiltonian, psi, tight).eigenvalues;
  }

  Hamiltonian<> hamiltonian;
  BandView<double> psi;
  Numbers eigenvalues;
};

}  // namespace

TEST_CASE("bands split over ranks give the same solution and density", "[.ranks]") {
  const Communicator ranks = world();
  const Model model(GENERATE(Kind::k_point, Kind::gamma_only), GENERATE(false, true));
  // Even shares, and all bands on the last rank.
  const bool even = GENERATE(true, false);
  const std::int64_t own = even                               ? ranks.share_of(bands).count
                           : ranks.rank() + 1 == ranks.size() ? bands
                                                              : 0;
  Expected expected(model);
  const auto density_of = [&](const Vectors& psi) {
    auto density = on_device<double>(Numbers(model.potential.size()));
    expected.hamiltonian.add_density({}, psi, on_device<double>(Numbers(psi.columns, 2)), density);
    return density;
  };

  const OnDevice<double> psi(Dense(model.waves.miller.size(), own));
  const Solution solution = Eigensolver<>(ranks).solve({}, expected.hamiltonian, psi.view(), tight);
  CHECK(solution.stop == Stop::converged);
  CHECK(relative_difference(solution.eigenvalues, expected.eigenvalues) < 1e-12);
  const auto density = density_of(psi.view());
  ranks.sum({}, density);
  CHECK(relative_difference(on_host(density), on_host(density_of(expected.psi))) < 1e-8);
}

TEST_CASE("plane waves split through the hooks give the same solution and forces", "[.ranks]") {
  const Communicator ranks = world();
  const Model model(GENERATE(Kind::k_point, Kind::gamma_only), true);
  Expected expected(model);

  // Shares run backward, so that the last rank holds G = 0.
  const std::int64_t size = expected.hamiltonian.size();
  const Share forward = ranks.share_of(size);
  const Share own{size - forward.end(), forward.count};
  PlaneWaves waves = model.waves;
  waves.miller = part_of(waves.miller, own);

  // The host code's distributed transform, in its plainest form: every rank does all of it.
  LocalPotential<DoublePrecision> local(
      {}, {model.grid, index_map(model.waves, model.grid), waves.gamma_only});
  local.set_potential({}, on_device<double>(model.potential));
  const auto add_local = [&](const ExecutionSpace& space, ConstBands<DoublePrecision> psi,
                             Vectors h_psi) {
    const DeviceArray<double> numbers("whole", 2 * size * psi.columns);
    const Vectors whole = matrix_in<Complex<double>>(numbers, size, psi.columns);
    copy_columns(space, psi, whole.row_slice(own.first, own.count));
    ranks.sum(space, numbers);
    const BandView<double> v_psi("v_psi", size, psi.columns);
    local.apply(space, {}, whole, v_psi);
    Dense sum = read(Vectors(v_psi).row_slice(own.first, own.count));
    const Dense before = read(h_psi);
    for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += before.values[i];
    copy_columns(space, Vectors(OnDevice<double>(sum).view()), h_psi);
  };
  Hamiltonian<> part(
      {}, waves, {}, {},
      {add_local, [&](const ExecutionSpace& space, const DeviceArray<double>& values) {
         ranks.sum(space, values);
       }});
  part.set_atoms({}, model.atoms);
  part.set_couplings({}, model.d, model.q);

  const BandView<double> psi("psi", own.count, bands);
  const Solution solution = solve({}, part, psi, tight);
  CHECK(solution.stop == Stop::converged);
  CHECK(relative_difference(solution.eigenvalues, expected.eigenvalues) < 1e-12);
  const auto weights = on_device<double>(Numbers(bands, 2));
  const auto energies = on_device<double>(expected.eigenvalues);
  const auto ours = part.projector_derivatives({}, psi, weights, energies);
  const auto serial =
      expected.hamiltonian.projector_derivatives({}, expected.psi, weights, energies);
  for (std::size_t a = 0; a < serial.forces.size(); ++a)
    CHECK(norm(add(ours.forces[a], serial.forces[a], -1)) < 1e-8);
  for (int i = 0; i < 3; ++i) CHECK(norm(add(ours.stress[i], serial.stress[i], -1)) < 1e-10);
}

}  // namespace psammos::test
