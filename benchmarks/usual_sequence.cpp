#include "usual_sequence.hpp"

#include <psammos/planewave/blocks.hpp>
#include <psammos/planewave/fft.hpp>

#include "specialist.hpp"

#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos::bench {

using namespace planewave;

template <class Policy>
struct Boxes {
  using Real = Policy::Storage;
  using Value = Complex<Real>;

  /// With `sign` = -1 the waves are placed at -G, for transforms that start with that sign.
  Boxes(const LocalProblem& problem, int batch, int sign = 1)
      : points(std::int64_t(problem.potential.size())),
        map(space, upload(space, "map", index_map(problem.waves, problem.grid, sign)), points),
        opposite(upload(space, "opposite", index_map(problem.waves, problem.grid, -sign))),
        storage("grids", points, batch) {
    std::vector<Real> scaled(points);
    for (std::int64_t i = 0; i < points; ++i)
      scaled[i] = Real(problem.potential[i] / double(points));
    potential = upload(space, "potential", scaled);
  }

  void scatter_pairs(ConstBands<Policy> psi) const {
    const FftGrids<Policy> grids = storage;
    const auto to_g = map.to_g();
    const auto to_minus_g = opposite;
    Kokkos::deep_copy(
        space, DeviceArray<Real>(reinterpret_cast<Real*>(grids.data), 2 * storage.size()), Real(0));
    Kokkos::parallel_for(
        "scatter_pairs", Range(space, 0, psi.rows), KOKKOS_LAMBDA(std::int64_t g) {
          for (std::int64_t t = 0; t < grids.columns; ++t) {
            grids(to_minus_g(g), t) =
                Kokkos::conj(psi(g, 2 * t)) + Value(0, 1) * Kokkos::conj(psi(g, 2 * t + 1));
            grids(to_g(g), t) = psi(g, 2 * t) + Value(0, 1) * psi(g, 2 * t + 1);
          }
        });
  }

  void gather_pairs(Bands<Policy> h_psi) const {
    const FftGrids<Policy> grids = storage;
    const auto to_g = map.to_g();
    const auto to_minus_g = opposite;
    Kokkos::parallel_for(
        "gather_pairs", Range(space, 0, h_psi.rows), KOKKOS_LAMBDA(std::int64_t g) {
          for (std::int64_t t = 0; t < grids.columns; ++t) {
            const Value at_g = grids(to_g(g), t);
            const Value mirrored = Kokkos::conj(grids(to_minus_g(g), t));
            h_psi(g, 2 * t) += Real(0.5) * (at_g + mirrored);
            h_psi(g, 2 * t + 1) += Value(0, -0.5) * (at_g - mirrored);
          }
        });
  }

  ExecutionSpace space;
  std::int64_t points;
  IndexMap map;
  DeviceArray<const int> opposite;
  Reals<Policy> potential;
  BandView<Real> storage;
};

namespace {

/// transform(true) leads to real space.
template <class Policy>
AddLocal<Policy> sequence_on(const Boxes<Policy>& boxes, bool pairs,
                             const std::function<void(bool)>& transform) {
  return [=](const ExecutionSpace& space, ConstBands<Policy> psi, Bands<Policy> h_psi) {
    const auto step = std::int64_t(boxes.storage.extent(1)) * (pairs ? 2 : 1);
    require(psi.columns % step == 0, "the batch does not divide the bands");
    for (std::int64_t first = 0; first < psi.columns; first += step) {
      pairs ? boxes.scatter_pairs(psi.slice(first, step))
            : scatter<Policy>(space, boxes.map, psi.slice(first, step), boxes.storage);
      transform(true);
      multiply<Policy>(space, boxes.potential, boxes.storage);
      transform(false);
      pairs ? boxes.gather_pairs(h_psi.slice(first, step))
            : gather<Policy>(space, boxes.map, boxes.storage, h_psi.slice(first, step));
    }
  };
}

}  // namespace

template <class Policy>
AddLocal<Policy> usual_sequence(const LocalProblem& problem, int batch) {
  const Boxes<Policy> boxes(problem, batch);
  const Index3& grid = problem.grid;
  const FftShape shape{{grid[2], grid[1], grid[0]}, batch, {1, int(boxes.points)}};
  const auto values = boxes.storage.data();
  const Fft<typename Policy::Compute> forth(shape, Toward::real_space, values, values);
  const Fft<typename Policy::Compute> back(shape, Toward::reciprocal_space, values, values);
  return sequence_on(boxes, problem.waves.gamma_only, [=](bool to_real_space) {
    (to_real_space ? forth : back).run(boxes.space, values, values);
  });
}

template <class Policy>
AddLocal<Policy> specialist_sequence([[maybe_unused]] const LocalProblem& problem,
                                     [[maybe_unused]] int batch) {
  [[maybe_unused]] constexpr bool is_double = std::is_same_v<Policy, DoublePrecision>;
  [[maybe_unused]] const std::array<int, 3> grid{problem.grid[0], problem.grid[1], problem.grid[2]};
#if defined(PSAMMOS_HAS_SPECIALIST) && PSAMMOS_ON_GPU
  std::array<int, 3> reach{};
  for (const Index3& miller : problem.waves.miller) {
    for (int axis = 0; axis < 3; ++axis)
      reach[axis] = std::max(reach[axis], std::abs(miller[axis]));
  }
  const Boxes<Policy> boxes(problem, batch, -1);
  return sequence_on(
      boxes, false,
      plan_vkfft(grid, reach, batch, is_double, boxes.storage.data(), stream_of(boxes.space)));
#else
#if defined(PSAMMOS_HAS_SPECIALIST)
  if constexpr (is_double) {
    std::vector<int> triplets;
    for (const Index3& miller : problem.waves.miller)
      triplets.insert(triplets.end(), miller.begin(), miller.end());
    return [apply = plan_spfft(grid, triplets), boxes = Boxes<Policy>(problem, 1)](
               const ExecutionSpace&, ConstBands<Policy> psi, Bands<Policy> h_psi) {
      for (std::int64_t band = 0; band < psi.columns; ++band) {
        apply(reinterpret_cast<const double*>(&psi(0, band)), boxes.potential.data(),
              reinterpret_cast<double*>(boxes.storage.data()));
        for (std::int64_t g = 0; g < psi.rows; ++g) h_psi(g, band) += boxes.storage(g, 0);
      }
    };
  }
#endif
  return {};
#endif
}

template AddLocal<SinglePrecision> usual_sequence<SinglePrecision>(const LocalProblem&, int);
template AddLocal<DoublePrecision> usual_sequence<DoublePrecision>(const LocalProblem&, int);
template AddLocal<SinglePrecision> specialist_sequence<SinglePrecision>(const LocalProblem&, int);
template AddLocal<DoublePrecision> specialist_sequence<DoublePrecision>(const LocalProblem&, int);

}  // namespace psammos::bench
