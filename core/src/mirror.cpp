#include <psammos/core/mirror.hpp>
#include <utility>

#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos {
namespace {

bool device_reaches([[maybe_unused]] const void* data) {
#if PSAMMOS_ON_GPU
  return is_gpu_memory(data);
#else
  return true;
#endif
}

}  // namespace

void* Mirror::open_bytes(const ExecutionSpace& space, void* data, std::size_t bytes,
                         std::size_t alignment, Use use) {
  host_ = {};
  // C and Fortran align complex numbers like their parts, but Kokkos loads them whole.
  const bool aligned = reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
  if (bytes == 0 || (aligned && device_reaches(data))) return data;
  reserve(space, "psammos::core::mirror", device_, bytes);
  host_ = HostSpan<char>(static_cast<char*>(data), bytes);
  written_ = use == Use::write || use == Use::update;
  if (use == Use::read || use == Use::update) fetch(space);
  return device_.data();
}

void Mirror::fetch(const ExecutionSpace& space) const {
  if (host_.size() > 0) Kokkos::deep_copy(space, head(device_, host_.size()), host_);
}

bool Mirror::close(const ExecutionSpace& space) {
  const HostSpan<char> host = std::exchange(host_, {});
  if (host.size() > 0 && written_) Kokkos::deep_copy(space, host, head(device_, host.size()));
  return host.size() > 0;
}

}  // namespace psammos
