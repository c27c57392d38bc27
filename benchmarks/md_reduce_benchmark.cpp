#include "md_reduce_benchmark.hpp"

#include <algorithm>
#include <numeric>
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

struct GroupRace {
  /// Calls follow each other with no wait, as in an MD step, unless each is `awaited`.
  template <class Call>
  double seconds(std::int64_t members, const Call& call) const {
    const auto calls = clamped<std::int64_t>((on_gpu ? 200'000'000 : 2'000'000) / members, 1, 200);
    return 1 / double(calls) * median_seconds(report.repeats(), [&] {
             for (std::int64_t i = 0; i < calls; ++i) {
               call();
               if (awaited) wait_for(ExecutionSpace());
             }
           });
  }

  void operator()(const std::string& input, const std::string& name, const Sizes& sizes,
                  bool shuffled = false) const {
    const ExecutionSpace space;
    Sizes offsets(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
    const std::int64_t members = offsets.back();
    std::vector<int> order(members);
    std::ranges::iota(order, 0);
    if (shuffled) std::ranges::shuffle(order, std::mt19937(1));
    const auto indices = upload(space, "indices", order);
    const Engine engine(members);
    engine.fill();
    const Matrix3 cell{{{100, 0, 0}, {10, 100, 0}, {20, 30, 100}}};
    const Atoms atoms{
        engine.positions, engine.masses, {ImageSign::namd, engine.images}, Lattice(cell)};
    const bool few = sizes.size() <= 2;
    Groups groups(space, offsets, indices, {.host_visible = few});
    const double ours = seconds(members, [&] { groups.compute_centres(space, atoms); });
    const double bytes = 35.0 * double(members) + double(sizeof(Centre) * sizes.size());
    Row row{input, name, ours};
    if (!few || members > 1'000'000) row.share_of_limit = bytes / ours / bandwidth;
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
    const auto add_peer = [&](const char* peer, double time) {
      row.peers.push_back(
          {peer, time,
           drivers::relative_difference(numbers_in(groups.host_centres(space)),
                                        numbers_in(download(space, usual.centres)))});
    };
    // A launch per pair takes seconds for more groups.
    if (sizes.size() <= 10000)
      add_peer("NAMD", seconds(few ? members : INT32_MAX, [&] { usual.by_pairs(); }));
    if (!few && usual.by_segments())
      add_peer("CUB", seconds(members, [&] { usual.by_segments(); }));
#endif
    report.add(row);
  }

  Report& report;
  double bandwidth;
  bool awaited = false;
};

}  // namespace

void run_md_reduce_benchmark(Report& report) {
  const GroupRace race{report, measure_bandwidth(report.repeats())};
  const GroupRace one_by_one{report, race.bandwidth, true};
  for (const std::int64_t size : {10, 100, 1000, 10000}) {
    const std::string input = concat(size, " atoms");
    race(input, "one group", {size});
    race(input, "and one of half as many", {size, size / 2});
    one_by_one(input, "both, each call awaited", {size, size / 2});
  }
  race("10000000 atoms", "one group", {10'000'000});
  if (on_gpu) race("100000000 atoms", "one group", {100'000'000});
  for (const std::size_t count : {1000, 10'000, 100'000, 1'000'000}) {
    race(concat(count, " groups"), "mixed sizes", mixed_sizes(count));
    if (count == 100'000) race("100000 groups", "mixed, atoms shuffled", mixed_sizes(count), true);
  }
  race("333333 groups", "three atoms each", Sizes(333'333, 3));
}

void time_md_reduce_on_ranks(Report& report) {
  const ExecutionSpace space;
  const std::int64_t own = report.ranks().share_of(10'000'000).count;
  const Engine engine(own);
  engine.fill();
  const Atoms atoms{engine.positions, engine.masses, {ImageSign::namd, engine.images}, Lattice()};
  for (const int count : {2, 10'000}) {
    // Every group has atoms on every rank.
    Sizes offsets(count + 1);
    for (int g = 0; g <= count; ++g) offsets[g] = own * g / count;
    Groups groups(space, offsets, {}, {.ranks = report.ranks()});
    time_on_ranks(report, "md_reduce, 10000000 atoms", concat(count, " groups"),
                  [&] { groups.compute_centres(space, atoms); });
  }
}

}  // namespace psammos::bench
