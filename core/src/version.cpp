#include <psammos/core/error.hpp>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/version.hpp>

#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos {

std::string version() { return PSAMMOS_VERSION_STRING; }

std::string describe_back_end() {
#if PSAMMOS_ON_GPU
  const std::string hardware = GpuQueue::device_name(ExecutionSpace());
#else
  const int threads = host_threads(ExecutionSpace());
  const std::string hardware = concat(threads, threads == 1 ? " thread" : " threads");
#endif
  return concat("Kokkos ", KOKKOS_VERSION / 10000, '.', KOKKOS_VERSION / 100 % 100, ' ',
                ExecutionSpace::name(), " (", hardware, ')');
}

}  // namespace psammos
