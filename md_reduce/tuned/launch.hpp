// Launches straight onto the instance's stream, for kernels that are over in microseconds.
#pragma once

#include <optional>
#include <psammos/core/error.hpp>
#include <psammos/core/gpu_queue.hpp>

namespace psammos::md_reduce::detail {

/// From compute capability 9.0 on, a launch is set up while the kernel before it drains, or, if
/// that one leaves room, while it runs.
template <class Kernel>
__global__ void PSAMMOS_LAUNCH_BOUNDS(Kernel::threads, Kernel::resident_teams)
    run_after_predecessor(const Kernel kernel) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (Kernel::leaves_room) asm volatile("griddepcontrol.launch_dependents;");
#endif
  kernel();
}

template <class Kernel>
void launch(const ExecutionSpace& space, const char* label, int teams, Kernel kernel) {
  if (teams == 0) return;
  std::optional<ProfilingRegion> region;
  if (Kokkos::Tools::profileLibraryLoaded()) region.emplace(label);
  const auto* function = reinterpret_cast<const void*>(&run_after_predecessor<Kernel>);
  void* argument = &kernel;
#if defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL)
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t shape{
      dim3(teams), dim3(Kernel::threads), 0, stream_of(space), &early, 1};
  const auto status = cudaLaunchKernelExC(&shape, function, &argument);
#else
  const auto status = PSAMMOS_GPU_API(LaunchKernel)(function, dim3(teams), dim3(Kernel::threads),
                                                    &argument, 0, stream_of(space));
#endif
  if (status != PSAMMOS_GPU_API(Success))
    fail("GPU error in ", label, ": ", PSAMMOS_GPU_API(GetErrorString)(status));
}

}  // namespace psammos::md_reduce::detail
