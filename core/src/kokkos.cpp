#include <sys/mman.h>

#include <cstdlib>
#include <limits>
#include <memory>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/text.hpp>
#include <thread>

namespace psammos {

void check_calling_thread() {
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP) && !PSAMMOS_ON_GPU
  require(!Kokkos::OpenMP::in_parallel(),
          "with Kokkos 3 on OpenMP, psammos must be called from the thread that started Kokkos, "
          "outside parallel regions");
#elif defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
  // Such a Kokkos has no locks either, so threads would share one scratch memory.
  static const std::thread::id first = std::this_thread::get_id();
  require(std::this_thread::get_id() == first,
          "with Kokkos_ENABLE_ATOMICS_BYPASS, psammos must be called from one thread only");
#endif
}

std::size_t scratch_budget(std::size_t requested) {
  if (requested > 0) return requested;
  const char* text = std::getenv("PSAMMOS_SCRATCH_BYTES");
  if (text == nullptr) return std::numeric_limits<std::size_t>::max();
  const std::int64_t bytes = parse_integer(text).value_or(0);
  require(bytes > 0, "PSAMMOS_SCRATCH_BYTES must be a positive whole number, not '", text, "'");
  return bytes;
}

void prefer_large_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t page = 2 << 20;
  if (on_gpu || std::align(page, page, memory, bytes) == nullptr) return;
  // Only advice: where the system declines it, all works as before.
  madvise(memory, bytes - bytes % page, MADV_HUGEPAGE);
}

}  // namespace psammos
