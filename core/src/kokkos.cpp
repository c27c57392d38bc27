#include <sys/mman.h>

#include <memory>
#include <psammos/core/kokkos.hpp>

namespace psammos {

void prefer_large_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t page = 2 << 20;
  if (on_gpu || std::align(page, page, memory, bytes) == nullptr) return;
  // Only advice: where the system declines it, all works as before.
  madvise(memory, bytes - bytes % page, MADV_HUGEPAGE);
}

}  // namespace psammos
