#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <numbers>
#include <psammos/planewave/eigensolver.hpp>

#include "planewave/model.hpp"

namespace psammos::test {
namespace {

using namespace planewave;
using Kind = Model::Kind;
using std::numbers::pi;

Numbers lowest(Numbers values, std::size_t count) {
  values.resize(count);
  return values;
}

/// Checks the vectors against the dense matrices, and the reported residuals against them.
void check_vectors(const Model& whole, const Dense& psi, const Solution& solution,
                   double tolerance) {
  const Dense h_psi = whole.h() * psi;
  const Dense s_psi = whole.s() * psi;
  CHECK(relative_difference(adjoint(psi) * s_psi, identity(psi.columns)) < tolerance);
  for (std::size_t band = 0; band < psi.columns; ++band) {
    double square = 0;
    for (std::size_t g = 0; g < psi.rows; ++g)
      square += std::norm(h_psi(g, band) - solution.eigenvalues[band] * s_psi(g, band));
    REQUIRE_THAT(solution.residuals[band], WithinAbs(std::sqrt(square), 10 * tolerance));
  }
}

}  // namespace

TEST_CASE("free electrons have their kinetic energies", "[planewave][solver]") {
  const Lattice cell({{{6, 0, 0}, {0, 6, 0}, {0, 0, 6}}});
  const PlaneWaves waves = make_sphere(cell, 8);
  Hamiltonian<> hamiltonian({}, waves, fft_grid_for(cell, 32));
  // Both end within a shell of equal energies. A CPU projects so many in several panels.
  const std::size_t bands = GENERATE(10, 100);
  const Solution solution =
      solve({}, hamiltonian, BandView<double>("psi", waves.miller.size(), bands), {.depth = 2});
  CHECK(solution.stop == Stop::converged);
  CHECK(largest_difference(solution.eigenvalues, lowest(waves.kinetic_energies(), bands), 1) <
        1e-10);
}

TEST_CASE("a cosine potential has Mathieu's spectrum", "[planewave][solver]") {
  // 2 H = -d^2/dx^2 + 2 q cos 2x with q = 5, on functions of period 2 pi. The cell is too thin
  // for any wave across it.
  const Lattice cell({{{2 * pi, 0, 0}, {0, 0.1, 0}, {0, 0, 0.1}}});
  const PlaneWaves waves =
      GENERATE(false, true) ? make_gamma_sphere(cell, 300) : make_sphere(cell, 300);
  Hamiltonian<> hamiltonian({}, waves, {100, 1, 1});
  Numbers potential(100);
  for (int i = 0; i < 100; ++i) potential[i] = 5 * std::cos(4 * pi * i / 100);
  hamiltonian.set_potential({}, on_device<double>(potential));
  Numbers values =
      solve({}, hamiltonian, BandView<double>("psi", waves.miller.size(), 5)).eigenvalues;
  for (double& value : values) value *= 2;
  // a0, b1, a1, b2 and a2, as tabulated.
  CHECK(largest_difference(values, {-5.80004602, -5.79008060, 1.85818754, 2.09946045, 7.44910974},
                           1) < 1e-8);
}

TEMPLATE_TEST_CASE("eigenvalues match dense diagonalisation", "[planewave][solver]",
                   SinglePrecision, MixedPrecision, DoublePrecision) {
  const bool gamma_only = GENERATE(false, true);
  const bool ultrasoft = GENERATE(false, true);
  const Model model(gamma_only ? Kind::gamma_only : Kind::k_point, ultrasoft);
  const Model whole = gamma_only ? Model(Kind::k_zero, ultrasoft) : model;
  const bool is_double = std::is_same_v<TestType, DoublePrecision>;
  auto hamiltonian = model.hamiltonian<TestType>();
  const OnDevice<typename TestType::Storage> psi(random_matrix(model.waves.miller.size(), 9, 1));
  const SolverOptions options{.tolerance = is_double ? 1e-9 : 1e-3};
  const Solution solution = solve({}, hamiltonian, psi.whole, options);
  CHECK(solution.stop == Stop::converged);
  CHECK(solution.applications < 9 * (solution.iterations + 1));
  CHECK(largest_difference(solution.eigenvalues, lowest(eigenvalues_of(whole.h(), whole.s()), 9),
                           1) < (is_double ? 1e-12 : 1e-4));
  check_vectors(whole, gamma_only ? unfold(psi.read(), model.waves, whole.waves) : psi.read(),
                solution, 300 * TestType::epsilon);
  // A warm start has nothing left to do.
  CHECK(solve({}, hamiltonian, psi.whole, {.tolerance = 2 * options.tolerance}).iterations == 0);
}

TEST_CASE("without the last check of all bands the eigenvalues are as good",
          "[planewave][solver]") {
  const Model model(Kind::k_point, true);
  auto hamiltonian = model.hamiltonian<DoublePrecision>();
  // Exact but high states look converged at first, and lower ones then take their places.
  const OnDevice<double> psi(model.random_bands(12));
  solve({}, hamiltonian, psi.view(), {.tolerance = 1e-9});
  Dense start = model.random_bands(8);
  const Dense exact = psi.read();
  for (std::size_t g = 0; g < start.rows; ++g) {
    for (std::size_t band = 0; band < 4; ++band) start(g, band) = exact(g, band + 5);
  }
  const OnDevice<double> mixed(start);
  const Solution solution =
      solve({}, hamiltonian, mixed.view(), {.tolerance = 1e-6, .recheck_all = false});
  CHECK(solution.stop == Stop::converged);
  CHECK(largest_difference(solution.eigenvalues, lowest(eigenvalues_of(model.h(), model.s()), 8),
                           1) < 1e-10);
}

TEST_CASE("single-precision early iterations end at full accuracy", "[planewave][solver]") {
  const Model model(Kind::k_point, true);
  auto hamiltonian = model.hamiltonian<DoublePrecision>();
  auto draft = model.hamiltonian<SinglePrecision>();
  const OnDevice<double> psi(Dense(model.waves.miller.size(), 6));
  const Solution solution = solve({}, hamiltonian, draft, psi.view(), {.tolerance = 1e-10});
  CHECK(solution.stop == Stop::converged);
  CHECK(largest_difference(solution.eigenvalues, lowest(eigenvalues_of(model.h(), model.s()), 6),
                           1) < 1e-12);
  CHECK(solve({}, hamiltonian, draft, psi.view(), {.tolerance = 2e-10}).iterations == 0);
}

TEST_CASE("the solver recovers from a dependent search space", "[planewave][solver]") {
  const Model model(Kind::k_point, true);
  const std::size_t size = model.waves.miller.size();
  // The search space would outgrow the whole space, from starting vectors that are all the same
  // or that become dependent only on the way.
  const std::size_t bands = GENERATE_COPY(size / 2, size - 1, size);
  Dense start = model.random_bands(bands);
  if (GENERATE(false, true)) start.values.assign(size * bands, 1);
  const OnDevice<double> psi(start);
  auto hamiltonian = model.hamiltonian<DoublePrecision>();
  const Solution solution = solve({}, hamiltonian, psi.view(), {.tolerance = 1e-10, .depth = 4});
  CHECK(solution.stop == Stop::converged);
  CHECK(largest_difference(solution.eigenvalues,
                           lowest(eigenvalues_of(model.h(), model.s()), bands), 1) < 1e-11);
  check_vectors(model, psi.read(), solution, 1e-11);
}

TEST_CASE("the solver says why it stopped short", "[planewave][solver]") {
  const Model model(Kind::k_point, true);
  const std::size_t size = model.waves.miller.size();
  auto hamiltonian = model.hamiltonian<SinglePrecision>();
  const OnDevice<float> psi(model.random_bands(8));
  const Solution cut_short =
      solve({}, hamiltonian, psi.view(), {.tolerance = 1e-4, .max_iterations = 2});
  CHECK((cut_short.stop == Stop::iteration_limit && cut_short.iterations == 2));
  CHECK(std::ranges::count(cut_short.converged, false) == 8);
  check_vectors(model, psi.read(), cut_short, 1e-5);

  const Solution too_tight = solve({}, hamiltonian, psi.view(), {.tolerance = 1e-12});
  CHECK((too_tight.stop == Stop::precision_limit && too_tight.iterations < 100));
  CHECK(std::ranges::max(too_tight.residuals) < 1e-4);
  check_vectors(model, psi.read(), too_tight, 1e-4);

  CHECK_THAT(error_of([&] { solve({}, hamiltonian, BandView<float>("psi", size, size + 1)); }),
             ContainsSubstring("more columns"));
  CHECK_THAT(error_of([&] { solve({}, hamiltonian, psi.view(), {.depth = 1}); }),
             ContainsSubstring("options.depth"));
  Dense spoiled = model.random_bands(2);
  spoiled(3, 1) = NAN;
  const OnDevice<float> bad(spoiled);
  CHECK_THAT(error_of([&] { solve({}, hamiltonian, bad.view()); }),
             ContainsSubstring("not finite"));
}

}  // namespace psammos::test
