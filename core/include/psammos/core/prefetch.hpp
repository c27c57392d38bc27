// Hints for a CPU's cache. A GPU runs other threads while it waits.
#pragma once

#include <psammos/core/kokkos.hpp>

namespace psammos {

inline constexpr int cache_line_bytes = 64;
/// The turns of a short loop that hide a CPU's wait for memory.
inline constexpr int prefetch_distance = 16;

/// Any address will do.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if !PSAMMOS_ON_GPU
  __builtin_prefetch(address);
#endif
}

/// For a loop that is at `i` and reads items(order(i)): asks for an item that it will reach soon.
template <class T, class Index>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_ahead(const DeviceArray<T>& items,
                                                const DeviceArray<Index>& order, std::int64_t i) {
  if (on_gpu || i + prefetch_distance >= std::int64_t(order.size())) return;
  const auto* item = reinterpret_cast<const char*>(&items(order(i + prefetch_distance)));
  for (std::size_t byte = 0; byte < sizeof(T); byte += cache_line_bytes) prefetch(item + byte);
  prefetch(item + sizeof(T) - 1);
}

}  // namespace psammos
