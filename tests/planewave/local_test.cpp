// The local potential and the density, in all their versions, against plain Fourier sums.
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <numbers>
#include <psammos/core/pack.hpp>

#include "planewave/emulated_local.hpp"
#include "planewave/model.hpp"

namespace psammos::test {
namespace {

using namespace planewave;

void transform(std::vector<Number>& values, const Index3& grid, int sign) {
  for (int axis = 0, stride = 1; axis < 3; stride *= grid[axis++]) {
    const int n = grid[axis];
    std::vector<Number> roots(n);
    for (int i = 0; i < n; ++i) roots[i] = std::polar(1.0, sign * 2 * std::numbers::pi * i / n);
    std::vector<Number> sums(values.size());
    for (int point = 0; point < int(values.size()); ++point) {
      const int k = point / stride % n;
      for (int j = 0; j < n; ++j)
        sums[point] += values[point + (j - k) * stride] * roots[j * k % n];
    }
    values = sums;
  }
}

struct Case {
  /// About `share` of each axis is occupied, off centre unless the storage is Gamma-only.
  Case(const Index3& grid, bool gamma_only, std::size_t bands, double share = 0.5)
      : placement{grid, {}, gamma_only},
        potential(random_numbers(std::size_t(grid[0]) * grid[1] * grid[2], 1)),
        weights(random_numbers(bands, 2)),
        density(potential.size(), 1) {
    for (int point = int(potential.size()) - 1; point >= 0; --point) {
      double square = 0;
      for (int axis = 0, rest = point; axis < 3; rest /= grid[axis++]) {
        square += std::pow(
            std::remainder(double(rest % grid[axis]) / grid[axis] - (gamma_only ? 0 : 0.05), 1) *
                2 / share,
            2);
      }
      if (square < 1 && !(gamma_only && opposite(point) < point)) placement.map.push_back(point);
      if (point % 97 == 0) placement.map.push_back(-1);
    }
    kinetic = random_numbers(placement.map.size(), 3);
    psi = h_psi = random_matrix(kinetic.size(), bands, 4);
    for (std::size_t band = 0; band < bands; ++band) add_expected(band);
  }

  int opposite(int point) const {
    const Index3& n = placement.grid;
    return (wrap(-(point / n[0] / n[1]), n[2]) * n[1] + wrap(-(point / n[0]), n[1])) * n[0] +
           wrap(-point, n[0]);
  }

  void add_expected(std::size_t band) {
    std::vector<Number> box(potential.size());
    for (std::size_t g = 0; g < psi.rows; ++g) {
      const int point = placement.map[g];
      if (point < 0) continue;
      if (placement.gamma_only && opposite(point) == point) psi(g, band).imag(0);
      if (placement.gamma_only) box[opposite(point)] = std::conj(psi(g, band));
      box[point] = psi(g, band);
    }
    transform(box, placement.grid, 1);
    for (std::size_t point = 0; point < box.size(); ++point) {
      density[point] += 0.25 * weights[band] * std::norm(box[point]);
      box[point] *= potential[point] / double(box.size());
    }
    transform(box, placement.grid, -1);
    for (std::size_t g = 0; g < psi.rows; ++g)
      h_psi(g, band) =
          kinetic[g] * psi(g, band) + (placement.map[g] < 0 ? 0 : box[placement.map[g]]);
  }

  template <class Policy, class Run>
  void compare(const Run& run) const {
    using Real = Policy::Storage;
    CAPTURE(placement.grid[0], placement.grid[1], placement.grid[2], placement.gamma_only);
    const OnDevice<Real> input(psi);
    const OnDevice<Real> output(psi);
    const auto sums = on_device<Real>(Numbers(density.size(), 1));
    run(on_device<Real>(potential), on_device<Real>(kinetic), on_device<Real>(weights),
        input.view(), output.view(), sums);
    CHECK(relative_difference(output.read(), h_psi) < 50 * Policy::epsilon);
    CHECK(relative_difference(on_host(sums), density) < 50 * Policy::epsilon);
  }

  template <class Policy>
  void check(const Options& options) const {
    CAPTURE(options.tuned, options.scratch_bytes);
    compare<Policy>([&](const auto& v, const auto& t, const auto& w, const auto& in,
                        const auto& out, const auto& sums) {
      const ExecutionSpace space;
      LocalPotential<Policy> local(space, placement, options);
      REQUIRE(local.is_tuned() == options.tuned);
      local.set_potential(space, v);
      local.apply(space, t, in, out);
      local.add_density(space, in, w, 0.25, sums);
      wait_for(space);
    });
  }

  template <class Policy>
  void check_stage(const std::unique_ptr<planewave::detail::LocalStage<Policy>>& stage) const {
    compare<Policy>([&](const auto& v, const auto& t, const auto& w, const auto& in,
                        const auto& out, const auto& sums) {
      stage->set_potential({}, v.data(), 1 / double(v.size()));
      stage->apply({}, {placement.gamma_only, in, out, t.data(), nullptr});
      stage->add_density({}, {placement.gamma_only, in, {}, nullptr, w.data()}, 0.25, sums.data());
    });
  }

  /// A CPU prefers its packed transforms to the library's, so these need a check of their own.
  template <class Policy>
  void check_untuned(Options options = {}) const {
    options.tuned = false;
    check<Policy>(options);
    if (!on_gpu)
      check_stage(planewave::detail::make_portable_local<Policy>({}, placement, options));
  }

  /// On the GPU, or else on an emulated one in double precision.
  template <class Policy>
  void check_fused([[maybe_unused]] Options options) const {
#if PSAMMOS_ENABLE_TUNED_KERNELS
    check<Policy>(options);
#elif !PSAMMOS_ON_GPU
    if constexpr (std::is_same_v<Policy, DoublePrecision>)
      check_stage(make_emulated_local(placement, options));
#endif
  }

  Placement placement;
  Numbers potential;
  Numbers weights;
  Numbers density;
  Numbers kinetic;
  Dense psi{0, 0};
  Dense h_psi{0, 0};
};

}  // namespace

TEMPLATE_TEST_CASE("the local potential and the density follow their sums",
                   "[planewave][local][sanitizer]", SinglePrecision, MixedPrecision,
                   DoublePrecision) {
  const bool gamma_only = GENERATE(false, true);
  for (const Case& each : {Case({12, 15, 14}, gamma_only, 5), Case({8, 6, 7}, gamma_only, 2, 2),
                           Case({1, 9, 2}, gamma_only, 1, 1.5), Case({4, 4, 4}, gamma_only, 0)}) {
    each.check_untuned<TestType>();
    each.check_fused<TestType>({});
  }
}

TEMPLATE_TEST_CASE("small budgets change nothing in the local potential",
                   "[planewave][local][sanitizer]", MixedPrecision, DoublePrecision) {
  const Case each({30, 28, 18}, GENERATE(false, true), 9);
  for (const std::size_t kilobytes : {300, 360, 420})
    each.check_untuned<TestType>({.workspace_bytes = kilobytes << 10});
  each.check_fused<TestType>({.workspace_bytes = 600 << 10, .scratch_bytes = 3 << 10});
  each.check_fused<TestType>({.workspace_bytes = 300 << 10});
}

TEST_CASE("the fused kernels decline columns that do not fit on the chip", "[planewave][local]") {
  const Case each({30, 60, 18}, false, 1);
  const Options options{.scratch_bytes = 3 << 10};
#if PSAMMOS_ON_GPU
  CHECK_FALSE(LocalPotential<DoublePrecision>({}, each.placement, options).is_tuned());
#else
  CHECK(make_emulated_local(each.placement, options) == nullptr);
#endif
}

/// Only double precision is emulated.
using FusedPrecisions =
    std::conditional_t<on_gpu, std::tuple<SinglePrecision, MixedPrecision, DoublePrecision>,
                       std::tuple<DoublePrecision>>;

TEMPLATE_LIST_TEST_CASE("the fused kernels take every length", "[planewave][local][lengths]",
                        FusedPrecisions) {
  for (int length = 1, count = 0; length <= 512; ++length) {
    int rest = length;
    for (const int prime : {2, 3, 5, 7, length < 30 ? 11 : 2, length < 30 ? 13 : 2}) {
      while (rest % prime == 0) rest /= prime;
    }
    for (int axis = 0; rest == 1 && axis < 3; ++axis, ++count) {
      // The emulator is slow, so there the lengths take turns on the axes.
      if (!on_gpu && count / 3 % 3 != axis) continue;
      Index3 grid{4, 5, 3};
      grid[axis] = length;
      const Case each(grid, count % 2 == 0, 2, 0.8);
      each.check_fused<TestType>({});
      if (on_gpu) each.check_fused<TestType>({.scratch_bytes = 64 << 10});
      if (std::is_same_v<TestType, DoublePrecision> &&
          (on_gpu ? count / 3 % 3 == axis : length < 12))
        each.check_untuned<TestType>();
    }
  }
}

#if !PSAMMOS_ON_GPU
TEMPLATE_TEST_CASE("a CPU takes every length", "[planewave][local][lengths]", SinglePrecision,
                   DoublePrecision) {
  // All radices in each stage, three and four stages, and primes that go to the library.
  const int length =
      GENERATE(range(1, 27), 45, 49, 61, 64, 81, 100, 121, 144, 169, 196, 225, 256, 270, 875, 1375);
  for (int axis = 0; axis < 3; ++axis) {
    Index3 grid{4, 5, 3};
    grid[axis] = length;
    Case(grid, (length + axis) % 2 == 0, 3, 0.8).check<TestType>({});
  }
}

TEST_CASE("a CPU with wide vectors packs its transforms", "[planewave][local]") {
  const auto packs = [](const Index3& grid, const Options& options = {}) {
    return planewave::detail::make_packed_local<DoublePrecision>({}, {grid, {0}}, options) !=
           nullptr;
  };
  CHECK(packs({72, 77, 512}) == (pack_size >= 4));
  CHECK_FALSE(packs({72, 68, 72}));
  CHECK_FALSE(packs({72, 72, 72}, {.workspace_bytes = 1 << 20}));
}
#endif

TEMPLATE_TEST_CASE("the fused kernels take planes that do not fit on the chip",
                   "[planewave][local]", SinglePrecision, DoublePrecision) {
  const Case each(on_gpu ? Index3{360, 243, 4} : Index3{125, 96, 2}, GENERATE(false, true), 2);
  each.check_untuned<TestType>();
  each.check_fused<TestType>({});
  each.check_fused<TestType>({.scratch_bytes = 64 << 10});
}

TEST_CASE("the local potential names a bad argument", "[planewave][errors]") {
  const ExecutionSpace space;
  const auto error_with = [&](const Placement& placement, const Options& options = {}) {
    return error_of([&] {
      LocalPotential<DoublePrecision>(space, placement, options)
          .set_potential(space, on_device<double>(Numbers(8, NAN)));
    });
  };
  CHECK_THAT(error_with({{2, 2, 2}, {0, 8}}), ContainsSubstring("map[1] is 8"));
  CHECK_THAT(error_with({{2, 2, 2}, {3, 0, 3}}), ContainsSubstring("map[2] repeats"));
  CHECK_THAT(error_with({{3, 2, 2}, {1, 2}, true}), ContainsSubstring("or its opposite"));
  CHECK_THAT(error_with({{2, 0, 2}, {}}), ContainsSubstring("grid must"));
  CHECK_THAT(error_with({{2, 2, 2}, {0}}, {.workspace_bytes = 10}),
             ContainsSubstring("options.workspace_bytes"));
  CHECK_THAT(error_with({{2, 2, 17}, {0}}), ContainsSubstring("potential has 8"));
  CHECK_THAT(error_with({{2, 2, 2}, {0}}), ContainsSubstring("potential is not finite"));
}

}  // namespace psammos::test
