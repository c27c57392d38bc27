#include <catch2/catch_template_test_macros.hpp>
#include <functional>
#include <numeric>
#include <utility>

#include "planewave/model.hpp"
#include "support/kokkos_events.hpp"

namespace psammos::test {
namespace {

using namespace planewave;
using Kind = Model::Kind;

struct Applied {
  Dense h_psi;
  Dense s_psi;
  Dense projections;
};

template <class Policy>
Applied apply_all(Hamiltonian<Policy>& hamiltonian, const Dense& psi) {
  using Real = Policy::Storage;
  const ExecutionSpace space;
  const OnDevice<Real> in(psi);
  const OnDevice<Real> h_psi(psi);
  const OnDevice<Real> s_psi(psi);
  const OnDevice<Real> projections(Dense(hamiltonian.projector_count(), psi.columns));
  hamiltonian.apply(space, in.whole, h_psi.view(), s_psi.whole);
  hamiltonian.project(space, in.view(), projections.view());
  return {h_psi.read(), s_psi.read(), projections.read()};
}

/// Of the projectors alone, from the dense matrices.
double nonlocal_energy(Model model, const Dense& psi, const Numbers& weights,
                       const Numbers& energies) {
  double energy = 0;
  model.q.resize(model.d.size());
  const Numbers q = model.q;
  for (std::size_t band = 0; band < psi.columns; ++band) {
    for (std::size_t i = 0; i < q.size(); ++i) model.q[i] = model.d[i] - energies[band] * q[i];
    energy +=
        weights[band] *
        ((adjoint(psi) * (model.s() * psi))(band, band) - (adjoint(psi) * psi)(band, band)).real();
  }
  return energy;
}

Model strained(Model model, int i, int j, double by) {
  Matrix3 cell{model.waves.cell[0], model.waves.cell[1], model.waves.cell[2]};
  const Lattice before = model.waves.cell;
  for (int axis = 0; axis < 3; ++axis) cell[axis][i] += by * cell[axis][j];
  for (Vector3& position : model.atoms.positions) position[i] += by * position[j];
  model.waves.cell = Lattice(cell);
  const Vector3 k = std::exchange(model.waves.k, {});
  for (int axis = 0; axis < 3; ++axis)
    model.waves.k = add(model.waves.k, model.waves.cell.dual(axis), dot(k, before[axis]));
  return model;
}

}  // namespace

TEMPLATE_TEST_CASE("H and S equal their dense matrices", "[planewave]", SinglePrecision,
                   MixedPrecision, DoublePrecision) {
  const Model model(Kind::k_point, GENERATE(false, true));
  // The smaller budget takes the projectors an atom or two at a time, and the bands in blocks.
  const std::size_t budget =
      GENERATE(std::size_t{1} << 30, 16000 * sizeof(typename TestType::Storage));
  auto hamiltonian = model.hamiltonian<TestType>(
      {.workspace_bytes = budget, .stored_projectors = GENERATE(false, true)});
  const Applied dense = apply_all(hamiltonian, identity(model.waves.miller.size()));
  const double tolerance = 200 * TestType::epsilon;
  CHECK(relative_difference(dense.h_psi, model.h()) < tolerance);
  CHECK(relative_difference(dense.s_psi, model.s()) < tolerance);
  CHECK(relative_difference(dense.projections, adjoint(model.projectors())) < tolerance);
  CHECK(relative_difference(dense.h_psi, adjoint(dense.h_psi)) < tolerance);
  CHECK(relative_difference(dense.s_psi, adjoint(dense.s_psi)) < tolerance);
  CHECK(apply_all(hamiltonian, model.random_bands(0)).h_psi.columns == 0);
}

TEMPLATE_TEST_CASE("Gamma-only storage equals the complex result at k = 0",
                   "[planewave][sanitizer]", SinglePrecision, DoublePrecision) {
  using Real = TestType::Storage;
  const Model half(Kind::gamma_only, true);
  const Model whole(Kind::k_zero, true);
  const Dense psi = half.random_bands(5);
  const Dense all = unfold(psi, half.waves, whole.waves);
  auto hamiltonian = half.hamiltonian<TestType>();
  const Applied applied = apply_all(hamiltonian, psi);
  const double tolerance = 200 * TestType::epsilon;
  CHECK(relative_difference(unfold(applied.h_psi, half.waves, whole.waves), whole.h() * all) <
        tolerance);
  CHECK(relative_difference(unfold(applied.s_psi, half.waves, whole.waves), whole.s() * all) <
        tolerance);
  CHECK(relative_difference(applied.projections, adjoint(whole.projectors()) * all) < tolerance);
  CHECK(applied.h_psi(0, 3).imag() == 0);

  const auto density = on_device<Real>(Numbers(half.potential.size()));
  const OnDevice<Real> bands(psi);
  hamiltonian.add_density({}, bands.view(), on_device<Real>({0, 2, 0, 0, 0}), density);
  const Numbers values = on_host(density);
  const double charge =
      std::reduce(values.begin(), values.end()) * half.waves.cell.volume() / double(values.size());
  CHECK_THAT(charge, WithinRel(2 * (adjoint(all) * all)(1, 1).real(), tolerance));
}

TEST_CASE("the projectors' forces and stress match finite differences", "[planewave][sanitizer]") {
  const bool gamma_only = GENERATE(false, true);
  const bool ultrasoft = GENERATE(false, true);
  const Model model(gamma_only ? Kind::gamma_only : Kind::k_point, ultrasoft, 1.5);
  const Model whole = gamma_only ? Model(Kind::k_zero, ultrasoft, 1.5) : model;
  const Dense psi = model.random_bands(2);
  const Dense all = gamma_only ? unfold(psi, model.waves, whole.waves) : psi;
  const Numbers weights{2, 0.7};
  const Numbers energies{-0.4, 0.9};
  const OnDevice<double> bands(psi);
  const ProjectorDerivatives result =
      model.hamiltonian<DoublePrecision>({.workspace_bytes = 120000})
          .projector_derivatives({}, bands.view(), on_device<double>(weights),
                                 on_device<double>(energies));
  const auto slope = [&](const std::function<Model(double)>& changed) {
    return (nonlocal_energy(changed(1e-5), all, weights, energies) -
            nonlocal_energy(changed(-1e-5), all, weights, energies)) /
           2e-5;
  };
  for (int n = 0; n < 15; ++n) {
    CHECK_THAT(result.forces[n / 3][n % 3], WithinAbs(-slope([&](double by) {
                 Model moved = whole;
                 moved.atoms.positions[n / 3][n % 3] += by;
                 return moved;
               }),
                                                      1e-6));
  }
  for (int n = 0; n < 9; ++n) {
    const double expected = -slope([&](double by) { return strained(whole, n / 3, n % 3, by); }) /
                            model.waves.cell.volume();
    CHECK_THAT(result.stress[n / 3][n % 3], WithinAbs(expected, 1e-8));
  }
}

TEST_CASE("a host code may bring its own potential and split the plane waves", "[planewave]") {
  const ExecutionSpace space;
  const Model model(Kind::gamma_only, true);
  const Dense psi = model.random_bands(3);
  Model constant = model;
  constant.potential.assign(model.potential.size(), 0);
  auto whole = constant.hamiltonian<DoublePrecision>();
  const Applied expected = apply_all(whole, psi);

  // Each rank takes every other wave. The sum adds the other rank's projections, found beforehand.
  Numbers from_other_rank;
  int local_calls = 0;
  const HostHooks<DoublePrecision> hooks{[&](const auto&, auto, auto) { ++local_calls; },
                                         [&](const auto&, const DeviceArray<double>& values) {
                                           Numbers sums = on_host(values);
                                           if (sums.size() != from_other_rank.size()) return;
                                           for (std::size_t i = 0; i < sums.size(); ++i)
                                             sums[i] += from_other_rank[i];
                                           Kokkos::deep_copy(values, on_device<double>(sums));
                                         }};
  const auto share_of = [](const Dense& bands, std::size_t rank) {
    Dense share((bands.rows + 1 - rank) / 2, bands.columns);
    for (std::size_t i = 0; i < share.values.size(); ++i)
      share.values[i] = bands(2 * (i % share.rows) + rank, i / share.rows);
    return share;
  };
  const auto run_rank = [&](std::size_t rank) {
    PlaneWaves waves{model.waves.cell, {}, {}, true};
    for (std::size_t g = rank; g < psi.rows; g += 2) waves.miller.push_back(model.waves.miller[g]);
    Hamiltonian<> part(space, waves, {}, {}, hooks);
    part.set_atoms(space, model.atoms);
    part.set_couplings(space, model.d, model.q);
    return apply_all(part, share_of(psi, rank));
  };
  const std::size_t rank = GENERATE(0, 1);
  for (const Number& projection : run_rank(1 - rank).projections.values)
    from_other_rank.push_back(projection.real());
  const Applied ours = run_rank(rank);
  CHECK(relative_difference(ours.h_psi, share_of(expected.h_psi, rank)) < 1e-13);
  CHECK(relative_difference(ours.s_psi, share_of(expected.s_psi, rank)) < 1e-13);
  CHECK(local_calls == 2);
}

TEST_CASE("a repeated call allocates nothing", "[planewave]") {
  const Model model(Kind::k_point, true);
  auto hamiltonian = model.hamiltonian<DoublePrecision>();
  const OnDevice<double> psi(model.random_bands(4));
  const OnDevice<double> h_psi(model.random_bands(4));
  const auto weights = on_device<double>({1, 1, 1, 1});
  const auto density = on_device<double>(model.potential);
  const auto calls = [&] {
    hamiltonian.apply({}, psi.view(), h_psi.view());
    hamiltonian.add_density({}, psi.view(), weights, density);
  };
  CHECK_THAT(allocations_in(calls), ContainsSubstring("psammos::planewave"));
  CHECK(allocations_in(calls).empty());
}

TEST_CASE("the Hamiltonian names a bad argument", "[planewave][errors]") {
  const auto refuses = [](const char* message, const std::function<void(Model&)>& spoil) {
    Model model(Kind::k_point, true);
    spoil(model);
    CHECK_THAT(error_of([&] { model.hamiltonian<DoublePrecision>(); }), ContainsSubstring(message));
  };
  refuses("needs k = 0", [](Model& m) { m.waves.gamma_only = true; });
  refuses("grid[0] is 3", [](Model& m) { m.grid[0] = 3; });
  refuses("atoms.species[1]", [](Model& m) { m.atoms.species[1] = 3; });
  refuses("atoms.positions[4]", [](Model& m) { m.atoms.positions[4][0] = NAN; });
  refuses("table that ends", [](Model& m) { m.atoms.shells[2][0].form.values.resize(100); });
  refuses("d has", [](Model& m) { m.d.pop_back(); });
  refuses("q is not finite and symmetric for atom 0", [](Model& m) { m.q[1] += 1; });

  const Model model(Kind::k_point, false);
  auto hamiltonian = model.hamiltonian<DoublePrecision>();
  const OnDevice<double> psi(model.random_bands(2));
  const OnDevice<double> wide(model.random_bands(3));
  const OnDevice<double> low(Dense(5, 2));
  CHECK_THAT(error_of([&] { hamiltonian.apply({}, low.view(), psi.view()); }),
             ContainsSubstring("psi has 5 rows"));
  CHECK_THAT(error_of([&] { hamiltonian.apply({}, psi.view(), wide.view()); }),
             ContainsSubstring("h_psi has 3 columns"));
  CHECK_THAT(error_of([&] { hamiltonian.apply({}, psi.view(), psi.view()); }),
             ContainsSubstring("must not overlap"));
  const OnDevice<double> both(model.random_bands(2));
  CHECK_THAT(error_of([&] { hamiltonian.apply({}, psi.view(), both.view(), both.view()); }),
             ContainsSubstring("must not overlap"));
  CHECK(hamiltonian.is_tuned() == Options().tuned);
  CHECK_THAT(error_of([&] { hamiltonian.project({}, psi.view(), low.view()); }),
             ContainsSubstring("projections has 5 rows"));
}

}  // namespace psammos::test
