#include "objects.hpp"

namespace psammos::c {
namespace {

/// A negative index is refused later, and stays as it is so that it cannot overflow.
KOKKOS_FUNCTION int from_zero(int index, int base) { return index < 0 ? index : index - base; }

}  // namespace

Mirror& Arrays::next(const void* data, std::int64_t count, const char* name) {
  require(count >= 0, "the size of ", name, " is negative");
  require(data != nullptr || count == 0, name, " is NULL");
  if (used_ == object_.mirrors.size()) object_.mirrors.emplace_back();
  return object_.mirrors[used_++];
}

std::vector<int> Arrays::indices_on_host(const int* data, std::int64_t count, const char* name) {
  std::vector<int> indices = to_host<int>(data, count, name);
  for (int& index : indices) index = from_zero(index, object_.context.index_base);
  return indices;
}

DeviceArray<int> Arrays::own_indices(const int* data, std::int64_t count, const char* name) {
  const DeviceArray<const int> given = in(data, count, name);
  auto copy = allocate<int>(space_, "psammos::c::indices", count);
  const int base = object_.context.index_base;
  Kokkos::parallel_for(
      "psammos::c::copy_indices", Range(space_, 0, count),
      KOKKOS_LAMBDA(std::int64_t i) { copy(i) = from_zero(given(i), base); });
  return copy;
}

bool Arrays::finish() {
  bool waits = !on_gpu;
  for (; used_ > 0; --used_) waits = object_.mirrors[used_ - 1].close(space_) || waits;
  if (waits) wait_for(space_);
  return waits;
}

}  // namespace psammos::c
