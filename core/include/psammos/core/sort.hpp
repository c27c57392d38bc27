#pragma once

#include <psammos/core/prefetch.hpp>
#include <psammos/core/workshop.hpp>

namespace psammos {

using SortKey = std::uint64_t;

/// Sorts `keys`, which are below 2^bits, and returns the position that each had. Equal keys keep
/// their order, so the result is the same on every back end. Kokkos 3.4 has no such sort.
DeviceArray<int> sort_keys(const Workshop& space, DeviceArray<SortKey>& keys, int bits);

/// For g = 0, ..., groups: the position of the first of the sorted `keys` with key / divisor >= g.
DeviceArray<int> find_group_starts(const Workshop& space, const DeviceArray<const SortKey>& keys,
                                   SortKey divisor, std::int64_t groups);

/// Replaces each count by the sum of those before it, and returns the total. Blocks.
std::int64_t counts_to_offsets(const ExecutionSpace& space,
                               const DeviceArray<std::int64_t>& counts);

// These are not lambdas: nvcc's break when two source files share one through a header.
template <class Condition>
struct NotePlace {
  KOKKOS_FUNCTION void operator()(std::int64_t i, int& before, bool final) const {
    const bool holds = condition(int(i));
    if (final && holds) places(before) = int(i);
    before += int{holds};
  }
  Condition condition;
  DeviceArray<int> places;
};

/// The i below `size` for which condition(i) holds, in order. Blocks.
template <class Condition>
DeviceArray<int> find_places(const Workshop& space, const char* label, int size,
                             const Condition& condition) {
  const auto places = allocate<int>(space, label, size);
  int count = 0;
  Kokkos::parallel_scan("psammos::core::find_places", Range(space, 0, size),
                        NotePlace<Condition>{condition, places}, count);
  wait_for(space);
  return head(places, count);
}

template <class T>
struct GatherElement {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    prefetch_ahead(source, order, i);
    result(i) = source(order(i));
  }
  DeviceArray<T> source;
  DeviceArray<int> order;
  DeviceArray<T> result;
};

/// result[i] = source[order[i]]
template <class T>
DeviceArray<T> gather(const Workshop& space, const DeviceArray<T>& source,
                      const DeviceArray<int>& order) {
  auto result = allocate<T>(space, source.label(), order.size());
  Kokkos::parallel_for("psammos::core::gather", Range(space, 0, std::int64_t(order.size())),
                       GatherElement<T>{source, order, result});
  return result;
}

}  // namespace psammos
