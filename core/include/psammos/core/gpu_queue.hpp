// Launches hand-written CUDA or HIP kernels in the order of a Kokkos instance's stream.
#pragma once

#include <memory>
#include <psammos/core/kokkos.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#define PSAMMOS_GPU_API(name) cuda##name
#define PSAMMOS_LAUNCH_BOUNDS(threads, teams) __launch_bounds__(threads, teams)
#else
#define PSAMMOS_GPU_API(name) hip##name
// HIP's second bound counts waves, not teams.
#define PSAMMOS_LAUNCH_BOUNDS(threads, teams) __launch_bounds__(threads)
#endif

namespace psammos {

inline PSAMMOS_GPU_API(Stream_t) stream_of(const ExecutionSpace& space) {
#ifdef KOKKOS_ENABLE_CUDA
  return space.cuda_stream();
#else
  return space.hip_stream();
#endif
}

/// Throws unless `status` is success.
void check_gpu(PSAMMOS_GPU_API(Error_t) status, const char* doing);

/// Makes the device of `space` that of the calling thread.
void select_device(const ExecutionSpace& space);

/// Throws if there is none.
int gpu_count();

bool is_gpu_memory(const void* data);

/// Shows a hand-written launch to Kokkos Tools as one of Kokkos's own.
class KernelEvent {
 public:
  KernelEvent(std::uint32_t instance, const char* label) {
    if (Kokkos::Tools::profileLibraryLoaded())
      Kokkos::Tools::beginParallelFor(label, instance, &kernel_);
  }
  ~KernelEvent() {
    if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Tools::endParallelFor(kernel_);
  }
  KernelEvent(const KernelEvent&) = delete;
  KernelEvent& operator=(const KernelEvent&) = delete;

 private:
  std::uint64_t kernel_ = 0;
};

/// A kernel is a functor that states its `threads` per team and how many `resident_teams` per
/// multiprocessor its registers should leave room for.
template <class Kernel>
__global__ void PSAMMOS_LAUNCH_BOUNDS(Kernel::threads, Kernel::resident_teams)
    run_gpu_kernel(const Kernel kernel) {
  kernel();
}

/// Runs independent launches side by side, so that the last teams of one do not leave the GPU
/// idle. To the caller's instance, all between fork and join is one step.
class GpuQueue {
 public:
  /// Streams from this one on are served first.
  static constexpr int first_urgent = 4;
  static constexpr int stream_count = 2 * first_urgent;

  GpuQueue();
  ~GpuQueue();
  GpuQueue(const GpuQueue&) = delete;
  GpuQueue& operator=(const GpuQueue&) = delete;

  /// The most scratch memory that one team can have on the device of `space`, in bytes.
  static std::size_t scratch_limit(const ExecutionSpace& space);
  static std::string device_name(const ExecutionSpace& space);

  /// Later launches follow the work that is on `space` now.
  void fork(const ExecutionSpace& space);
  /// Later work on `space` follows the launches on the streams from `first` on.
  void join(const ExecutionSpace& space, int first = 0);

  /// Launches follow each other until this is called; later ones may run beside the earlier.
  void switch_to(int stream);

  /// `threads` may be fewer than the kernel's.
  template <class Kernel>
  void launch(const char* label, int teams, std::size_t scratch_bytes, Kernel kernel,
              int threads = Kernel::threads) {
    launch(label, reinterpret_cast<const void*>(&run_gpu_kernel<Kernel>), teams, threads,
           scratch_bytes, &kernel);
  }

 private:
  void launch(const char* label, const void* function, int teams, int threads,
              std::size_t scratch_bytes, void* argument);

  struct Streams;
  std::unique_ptr<Streams> streams_;
};

}  // namespace psammos
