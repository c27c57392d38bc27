// Where the pair kernels of one call run. Each class of pairs is a launch that is too small to fill
// a GPU, so the tuned build runs them side by side.
#pragma once

#include <array>
#include <psammos/core/integers.hpp>
#include <psammos/grid/plan.hpp>

#if PSAMMOS_ENABLE_TUNED_KERNELS
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos::grid::detail {

class PairLauncher {
 public:
  static constexpr const char* label = "psammos::grid::shell_pairs";

  /// For the next launch.
  double* workspace(const ExecutionSpace& space, std::size_t size) {
    Values& storage = workspaces_[launches_ % workspaces_.size()];
    if (storage.size() < size) {
      join(space);
      reserve(space, "psammos::grid::pair_workspace", storage, size);
      fork(space);
    }
    return storage.data();
  }

  void begin(const ExecutionSpace& space) {
    launches_ = 0;
    fork(space);
  }

#if PSAMMOS_ENABLE_TUNED_KERNELS
  template <class Kernel>
  void launch(const ExecutionSpace& /*space*/, std::int64_t workers, const Kernel& kernel) {
    queue_.switch_to(int(launches_++ % workspaces_.size()));
    queue_.launch(label, int(divide_up<std::int64_t>(workers, Workers<Kernel>::threads)), 0,
                  Workers<Kernel>{kernel, workers});
  }

  void join(const ExecutionSpace& space) { queue_.join(space); }

  template <class Kernel>
  struct Workers {
    static constexpr int threads = 64;
    static constexpr int resident_teams = 1;

    __device__ void operator()() const {
      const std::int64_t worker = std::int64_t{blockIdx.x} * threads + threadIdx.x;
      if (worker < count) kernel(worker);
    }

    Kernel kernel;
    std::int64_t count;
  };

 private:
  void fork(const ExecutionSpace& space) { queue_.fork(space); }

  GpuQueue queue_;
  std::array<Values, 4> workspaces_;
#else
  template <class Kernel>
  void launch(const ExecutionSpace& space, std::int64_t workers, const Kernel& kernel) {
    Kokkos::parallel_for(label, Range(space, 0, workers), kernel);
  }

  void join(const ExecutionSpace& /*space*/) {}

 private:
  void fork(const ExecutionSpace& /*space*/) {}

  std::array<Values, 1> workspaces_;
#endif
  std::size_t launches_ = 0;
};

}  // namespace psammos::grid::detail
