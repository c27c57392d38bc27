#include <bit>
#include <psammos/core/integers.hpp>
#include <psammos/core/sort.hpp>
#include <utility>

namespace psammos {
namespace {

// A GPU thread walks a short chunk, so that there are many; few digits keep the counters as few
// as the keys.
constexpr int most_digit_bits = on_gpu ? 6 : 11;
constexpr int most_digits = 1 << most_digit_bits;
constexpr std::size_t most_counted = on_gpu ? 20'000 : 64;

template <class Count, class... Total>
void exclusive_scan(const ExecutionSpace& space, const DeviceArray<Count>& counts,
                    Total&... total) {
  Kokkos::parallel_scan(
      "psammos::core::exclusive_scan", Range(space, 0, std::int64_t(counts.size())),
      KOKKOS_LAMBDA(std::int64_t i, Count& sum, bool final) {
        const Count count = counts(i);
        if (final) counts(i) = sum;
        sum += count;
      },
      total...);
}

struct Records {
  DeviceArray<SortKey> keys;
  DeviceArray<int> origins;
};

/// One pass of a radix sort. `counts` is [digit][chunk].
void sort_by_digit(const ExecutionSpace& space, const Records& from, const Records& to, int shift,
                   int digits, const DeviceArray<int>& counts) {
  const auto size = std::int64_t(from.keys.size());
  const auto chunks = std::int64_t(counts.size()) / digits;
  Kokkos::parallel_for(
      "psammos::core::count_digits", Range(space, 0, chunks), KOKKOS_LAMBDA(std::int64_t chunk) {
        int count[most_digits];
        for (int digit = 0; digit < digits; ++digit) count[digit] = 0;
        for (auto i = size * chunk / chunks, end = size * (chunk + 1) / chunks; i < end; ++i) {
          ++count[(from.keys(i) >> shift) & (digits - 1)];
        }
        for (int digit = 0; digit < digits; ++digit) counts(digit * chunks + chunk) = count[digit];
      });
  exclusive_scan(space, counts);
  Kokkos::parallel_for(
      "psammos::core::move_keys", Range(space, 0, chunks), KOKKOS_LAMBDA(std::int64_t chunk) {
        int next[most_digits];
        for (int digit = 0; digit < digits; ++digit) next[digit] = counts(digit * chunks + chunk);
        for (auto i = size * chunk / chunks, end = size * (chunk + 1) / chunks; i < end; ++i) {
          const SortKey key = from.keys(i);
          const int place = next[(key >> shift) & (digits - 1)]++;
          to.keys(place) = key;
          to.origins(place) = shift == 0 ? int(i) : from.origins(i);
        }
      });
}

/// One launch, in which each key counts those before it. A GPU does that for some thousands of keys
/// in less time than it takes to launch the passes.
DeviceArray<int> sort_by_counting(const Workshop& space, DeviceArray<SortKey>& keys) {
  const int size = int(keys.size());
  const auto from = std::exchange(keys, allocate<SortKey>(space, "psammos::core::keys", size));
  const Records to{keys, allocate<int>(space, "psammos::core::order", size)};
  Kokkos::parallel_for(
      "psammos::core::rank_keys", Teams(space, size, 1, on_gpu ? 32 : 1),
      KOKKOS_LAMBDA(const Team& team) {
        const int own = team.league_rank();
        const SortKey key = from(own);
        int place = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, size),
            [&](int i, int& before) {
              before += int{from(i) < key || (from(i) == key && i < own)};
            },
            place);
        Kokkos::single(Kokkos::PerThread(team), [&] {
          to.keys(place) = key;
          to.origins(place) = own;
        });
      });
  return to.origins;
}

/// The position of the first of the sorted `keys` that is at least `least`.
KOKKOS_FUNCTION int first_at_least(const DeviceArray<const SortKey>& keys, SortKey least) {
  int first = 0;
  for (int end = int(keys.size()); first < end;) {
    const int middle = first + (end - first) / 2;
    if (keys(middle) < least) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

}  // namespace

DeviceArray<int> sort_keys(const Workshop& space, DeviceArray<SortKey>& keys, int bits) {
  const std::size_t size = keys.size();
  if (size == 0) return allocate<int>(space, "psammos::core::order", 0);
  if (size <= most_counted) return sort_by_counting(space, keys);
  const int digit_bits = smaller(std::bit_width(size / 2), most_digit_bits);
  const int digits = 1 << digit_bits;
  std::int64_t chunks = std::int64_t(size) / digits + 1;
  if (!on_gpu) chunks = smaller<std::int64_t>(chunks, host_threads(space));
  const auto counts = allocate<int>(space, "psammos::core::digit_counts", chunks * digits);
  Records sorted{keys, allocate<int>(space, "psammos::core::order", size)};
  Records spare{allocate<SortKey>(space, "psammos::core::keys", size),
                allocate<int>(space, "psammos::core::order", size)};
  for (int shift = 0; shift < larger(bits, 1); shift += digit_bits) {
    sort_by_digit(space, sorted, spare, shift, digits, counts);
    std::swap(sorted, spare);
  }
  keys = sorted.keys;
  return sorted.origins;
}

DeviceArray<int> find_group_starts(const Workshop& space, const DeviceArray<const SortKey>& keys,
                                   SortKey divisor, std::int64_t groups) {
  auto starts = allocate<int>(space, "psammos::core::group_starts", groups + 1);
  const int size = int(keys.size());
  // A CPU takes longer to search for a start than to walk there from the one before.
  constexpr std::int64_t run = on_gpu ? 1 : 256;
  Kokkos::parallel_for(
      "psammos::core::find_group_starts", Range(space, 0, divide_up(groups + 1, run)),
      KOKKOS_LAMBDA(std::int64_t job) {
        int start = first_at_least(keys, SortKey(job * run) * divisor);
        for (auto group = job * run; group < smaller((job + 1) * run, groups + 1); ++group) {
          while (start < size && keys(start) < SortKey(group) * divisor) ++start;
          starts(group) = start;
        }
      });
  return starts;
}

std::int64_t counts_to_offsets(const ExecutionSpace& space,
                               const DeviceArray<std::int64_t>& counts) {
  std::int64_t total = 0;
  exclusive_scan(space, counts, total);
  wait_for(space);
  return total;
}

}  // namespace psammos
