// The basis, and the building blocks against their formulas.
#include <catch2/catch_template_test_macros.hpp>
#include <numbers>
#include <psammos/planewave/blocks.hpp>
#include <psammos/planewave/gemm.hpp>

#include "planewave/model.hpp"

namespace psammos::test {

using namespace planewave;

TEST_CASE("spheres, shells and grids of a cubic cell", "[planewave]") {
  const double edge = 2 * std::numbers::pi;
  const Lattice cell({{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}});
  // The sums of three squares up to 9 have these multiplicities; 7 is no such sum.
  const PlaneWaves waves = make_sphere(cell, 4.6);
  const Shells shells = find_shells(waves);
  std::vector<int> counts(shells.lengths.size());
  for (const int shell : shells.shell_of) ++counts[shell];
  CHECK(counts == std::vector{1, 6, 12, 8, 6, 24, 24, 12, 30});
  CHECK_THAT(shells.lengths.back(), WithinAbs(3, 1e-14));
  CHECK(make_gamma_sphere(cell, 4.6).miller.size() == 62);
  CHECK(make_sphere(cell, 0.2, {7.5, 0, 0}).miller.size() == 2);
  CHECK(fft_grid_for(cell, 4 * 4.6)[2] == 15);
  const PlaneWaves one{cell, {}, {{1, -1, 2}}, false};
  CHECK(index_map(one, {4, 5, 6})[0] == (2 * 5 + 4) * 4 + 1);
  CHECK(index_map(one, {4, 5, 6}, -1)[0] == (4 * 5 + 1) * 4 + 3);
  CHECK_THAT(error_of([&] { index_map(waves, {7, 6, 7}); }), ContainsSubstring("grid[1] is 6"));
  CHECK_THAT(error_of([&] { make_sphere(cell, 1e12); }), ContainsSubstring("more than 2^31"));
}

TEMPLATE_TEST_CASE("the building blocks follow their formulas", "[planewave]", SinglePrecision,
                   MixedPrecision, DoublePrecision) {
  using Real = TestType::Storage;
  const ExecutionSpace space;
  const double tolerance = 8 * TestType::epsilon;
  const std::size_t bands = GENERATE(0, 3);
  const bool gamma_only = GENERATE(false, true);
  const std::vector<int> to_g{0, 5, -1, 2};
  const std::vector<int> to_minus_g{0, 3, 1, -1};
  const Numbers diagonal{0.1, 7, 2, -3};
  const Numbers energies{0.5, -1, 4};
  const Numbers potential = random_numbers(7, 1);
  const Dense psi = random_matrix(4, bands, 2);
  const IndexMap map(space, upload(space, "map", to_g), 7,
                     gamma_only ? upload(space, "map", to_minus_g) : DeviceArray<int>());

  Dense grids(7, bands);
  Dense h_psi(4, bands);
  Dense residuals(4, bands);
  for (std::size_t band = 0; band < bands; ++band) {
    if (gamma_only) grids(3, band) = potential[3] * std::conj(psi(1, band));
    for (std::size_t g = 0; g < 4; ++g) {
      if (to_g[g] >= 0) grids(to_g[g], band) = potential[to_g[g]] * psi(g, band);
      h_psi(g, band) = (diagonal[g] + (to_g[g] < 0 ? 0 : potential[to_g[g]])) * psi(g, band);
      const double x = diagonal[g] - energies[band];
      const double divisor = band == 1 ? 1 : std::max(1.5, (1 + x + std::hypot(1, x - 1)) / 2);
      residuals(g, band) = (h_psi(g, band) - energies[band] * psi(g, band)) / divisor;
    }
  }

  const OnDevice<Real> input(psi);
  const OnDevice<Real> output(random_matrix(4, bands, 3));
  const OnDevice<typename TestType::Compute> boxes(random_matrix(7, bands, 4));
  apply_kinetic<TestType>(space, on_device<Real>(diagonal), input.view(), output.whole);
  scatter<TestType>(space, map, input.whole, boxes.view());
  multiply<TestType>(space, on_device<Real>(potential), boxes.whole);
  gather<TestType>(space, map, boxes.view(), output.view());
  CHECK(relative_difference(boxes.read(), grids) < tolerance);
  CHECK(relative_difference(output.read(), h_psi) < tolerance);
  compute_residuals<TestType>(space, output.view(), input.view(), on_device<Real>(energies),
                              output.view());
  precondition<TestType>(space, on_device<Real>(diagonal), on_device<Real>(energies), output.whole,
                         upload<int>(space, "converged", {0, 1, 0}), 1.5);
  CHECK(relative_difference(output.read(), residuals) < tolerance);
}

TEST_CASE("a product over no plane waves scales the result", "[planewave]") {
  const double beta = GENERATE(0.0, 1.0, -2.0);
  Dense expected = random_matrix(2, 3, 1);
  const OnDevice<double> c(expected);
  gemm<Complex<double>>({}, Op::adjoint, Op::plain, 1, {nullptr, 0, 2, 0}, {nullptr, 0, 3, 0}, beta,
                        c.view());
  for (auto& value : expected.values) value *= beta;
  CHECK(c.read().values == expected.values);
}

TEST_CASE("bands may lie more than 2^31 elements apart", "[planewave][large]") {
  const ExecutionSpace space;
  const std::int64_t stride = (std::int64_t{1} << 30) + 8;
  // Only the few elements that are used are ever touched.
  const auto storage = allocate<Complex<float>>(space, "far apart", 2 * stride + 8);
  const Columns<Complex<float>> far(storage.data(), 2, 3, stride);
  const Columns<Complex<float>> grids(storage.data() + 4, 4, 3, stride);
  const Dense psi = random_matrix(2, 3, 1);
  const OnDevice<float> near(psi);
  const IndexMap map(space, upload<int>(space, "map", {3, 1}), 4);
  apply_kinetic<SinglePrecision>(space, on_device<float>({2, 2}), near.view(), far);
  scatter<SinglePrecision>(space, map, far, grids);
  multiply<SinglePrecision>(space, on_device<float>({9, 0.5, 9, 0.5}), grids);
  gather<SinglePrecision>(space, map, grids, far);
  compute_residuals<SinglePrecision>(space, far, near.view(), on_device<float>({1, 1, 1}), far);
  precondition<SinglePrecision>(space, on_device<float>({0, 0}), on_device<float>({9, 9, 9}), far,
                                {}, 2);
  const OnDevice<float> result(Dense(2, 3));
  LocalPotential<SinglePrecision>(space, {{2, 2, 2}, {0, 1}})
      .apply(space, on_device<float>({1, 1}), far, result.view());
  CHECK(relative_difference(result.read(), psi) < 1e-6);
}

TEST_CASE("the building blocks name a bad argument", "[planewave][errors]") {
  using P = DoublePrecision;
  const ExecutionSpace space;
  const BandView<double> small("small", 2, 3);
  const BandView<double> wide("wide", 4, 4);
  const BandView<double> good("good", 4, 3);
  const auto four = on_device<double>({1, 2, 3, 4});
  const auto points = upload<int>(space, "map", {0, 3, -7, 2});
  const IndexMap map(space, points, 4);
  const auto check = [](const char* message, const auto& action) {
    CHECK_THAT(error_of(action), ContainsSubstring(message));
  };
  check("to_g[1] is beyond", [&] { IndexMap(space, points, 3).grid_points(); });
  check("to_minus_g has 2", [&] { IndexMap(space, points, 4, head(points, 2)).grid_points(); });
  check("psi has 2 rows", [&] { apply_kinetic<P>(space, four, small, good); });
  check("h_psi has 4 columns", [&] { apply_kinetic<P>(space, four, good, wide); });
  check("grids has 2 rows", [&] { scatter<P>(space, map, good, small); });
  check("grids has 2 rows", [&] { multiply<P>(space, four, small); });
  check("grids has 4 columns", [&] { gather<P>(space, map, wide, good); });
  check("eigenvalues has 2", [&] { compute_residuals<P>(space, good, good, head(four, 2), good); });
  check("floor", [&] { precondition<P>(space, four, four, good, {}, 0); });
  const Kokkos::View<Complex<double>**, Kokkos::LayoutRight, MemorySpace> by_rows("by_rows", 4, 3);
  check("'by_rows' must have contiguous columns", [&] { multiply<P>(space, four, by_rows); });
}

}  // namespace psammos::test
