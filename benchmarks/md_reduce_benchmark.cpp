#include "md_reduce_benchmark.hpp"

#include <cstdio>
#include <numeric>
#include <psammos/core/version.hpp>
#include <psammos/md_reduce/groups.hpp>
#include <random>

#include "support/numbers.hpp"
#include "timing.hpp"
#include "usual_centres.hpp"

namespace psammos::bench {
namespace {

using namespace md_reduce;
using drivers::Numbers;
using Sizes = std::vector<std::int64_t>;

/// Mostly small molecules, with the chance of more than n atoms falling as 3 / n, up to 100,000.
Sizes mixed_sizes(std::size_t count) {
  Sizes sizes;
  for (const double u : drivers::random_numbers(count, 1))
    sizes.push_back(std::int64_t(3 / (std::abs(u) + 3e-5)));
  return sizes;
}

[[maybe_unused]] Numbers numbers_in(const std::vector<Centre>& centres) {
  Numbers numbers;
  for (const Centre& centre : centres)
    numbers.insert(numbers.end(), centre.position.begin(), centre.position.end());
  return numbers;
}

/// Arrays of NAMD's types, filled with a cheap pattern.
struct Engine {
  explicit Engine(std::int64_t atoms)
      : positions("positions", atoms), images("images", atoms), masses("masses", atoms) {}

  void fill() const {
    const Engine own = *this;
    Kokkos::parallel_for(
        "fill", Range(0, std::int64_t(masses.size())), KOKKOS_LAMBDA(std::int64_t i) {
          own.masses(i) = float(1 + i % 15);
          for (int axis = 0; axis < 3; ++axis) {
            own.positions(i, axis) = double(i * (7919 + 90 * axis) % 10007) / 100;
            own.images(i, axis) = static_cast<signed char>((i + axis) % 5 - 1);
          }
        });
  }

  Kokkos::View<double* [3], Kokkos::LayoutLeft, MemorySpace> positions;
  Kokkos::View<signed char* [3], Kokkos::LayoutLeft, MemorySpace> images;
  DeviceArray<float> masses;
};

/// Of a copy, counting reads and writes.
double measure_bandwidth(int repeats) {
  const DeviceArray<double> from("from", std::size_t{1} << (on_gpu ? 27 : 25));
  const DeviceArray<double> to("to", from.size());
  return 16.0 * double(from.size()) /
         median_seconds(repeats, [&] { Kokkos::deep_copy(ExecutionSpace(), to, from); });
}

struct Race {
  /// Calls follow each other with no wait, as in an MD step, unless each is `awaited`.
  template <class Call>
  double microseconds(std::int64_t members, const Call& call) const {
    const auto calls = clamped<std::int64_t>((on_gpu ? 200'000'000 : 2'000'000) / members, 1, 200);
    return 1e6 / double(calls) * median_seconds(repeats, [&] {
             for (std::int64_t i = 0; i < calls; ++i) {
               call();
               if (awaited) wait_for(ExecutionSpace());
             }
           });
  }

  void operator()(const std::string& name, const Sizes& sizes, bool shuffled = false) const {
    const ExecutionSpace space;
    Sizes offsets(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
    const std::int64_t members = offsets.back();
    std::vector<int> order(members);
    std::iota(order.begin(), order.end(), 0);
    if (shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(1));
    const auto indices = upload(space, "indices", order);
    const Engine engine(members);
    engine.fill();
    const Matrix3 cell{{{100, 0, 0}, {10, 100, 0}, {20, 30, 100}}};
    const Atoms atoms{
        engine.positions, engine.masses, {ImageSign::namd, engine.images}, Lattice(cell)};
    const bool few = sizes.size() <= 2;
    Groups groups(space, offsets, indices, {.host_visible = few});
    const double ours = microseconds(members, [&] { groups.compute_centres(space, atoms); });
    const double bytes = 35.0 * double(members) + double(sizeof(Centre) * sizes.size());
    std::printf("%-26s %10ld %9.2f %8.0f%%", name.c_str(), long(members), ours,
                1e8 * bytes / ours / bandwidth);
#if PSAMMOS_ON_GPU
    const auto column = [&](const auto& view, int axis) {
      return view.data() + axis * view.stride(1);
    };
    UsualCentres usual(
        {{column(engine.positions, 0), column(engine.positions, 1), column(engine.positions, 2)},
         {column(engine.images, 0), column(engine.images, 1), column(engine.images, 2)},
         engine.masses.data(),
         indices.data(),
         cell},
        offsets, few);
    const auto print_peer = [&](bool runs, double time) {
      if (!runs) return void(std::printf(" %25s", ""));
      std::printf(" %9.2f %6.2f %8.0e", time, time / ours,
                  drivers::relative_difference(numbers_in(groups.host_centres(space)),
                                               numbers_in(download(space, usual.centres))));
    };
    // A launch per pair takes seconds for more groups.
    const bool by_pairs = sizes.size() <= 10000;
    print_peer(by_pairs,
               by_pairs ? microseconds(few ? members : INT32_MAX, [&] { usual.by_pairs(); }) : 0);
    if (!few && usual.by_segments())
      print_peer(true, microseconds(members, [&] { usual.by_segments(); }));
#endif
    std::printf("\n");
    std::fflush(stdout);
  }

  int repeats;
  double bandwidth;
  bool awaited = false;
};

}  // namespace

void run_md_reduce_benchmark(int repeats) {
  const Race race{repeats, measure_bandwidth(repeats)};
  std::printf(
      "psammos %s on %s\nMicroseconds per call for the centres, medians of %d runs. A copy moves "
      "%.0f GB/s.\n\n",
      version().c_str(), describe_back_end().c_str(), repeats, race.bandwidth / 1e9);
  std::printf("%-26s %10s %9s %9s", "", "atoms", "psammos", "bandwidth");
  if (on_gpu)
    std::printf(" %9s %6s %8s %9s %6s %8s", "NAMD's", "ratio", "differs", "CUB", "ratio",
                "differs");
  std::printf("\n");
  for (const std::int64_t size : {10, 100, 300, 1000, 2000, 10000}) {
    race("one group", {size});
    race("two groups", {size, size / 2});
  }
  const Race one_by_one{repeats, race.bandwidth, true};
  for (const std::int64_t size : {100, 1000, 10000})
    one_by_one("two groups, each awaited", {size, size / 2});
  race("one group", {10'000'000});
  if (on_gpu) race("one group", {100'000'000});
  for (const std::size_t count : {1000, 10'000, 100'000, 1'000'000})
    race(concat(count, " mixed groups"), mixed_sizes(count));
  race("100000 mixed, shuffled", mixed_sizes(100'000), true);
  race("333333 waters", Sizes(333'333, 3));
}

}  // namespace psammos::bench
