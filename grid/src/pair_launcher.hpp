// Where the pair kernels of one call run. Each class of pairs is a launch that is too small to fill
// a GPU, so the tuned build runs them side by side.
#pragma once

#include <array>
#include <psammos/core/integers.hpp>
#include <psammos/grid/plan.hpp>

#if PSAMMOS_ENABLE_TUNED_KERNELS
#include <psammos/core/gpu.hpp>
#endif

namespace psammos::grid::detail {

/// A kernel for teams has run(team, its workspace), and the teams share out the pairs.
struct TeamLaunch {
  std::int64_t pairs;
  int threads;
  /// Per team.
  int workspace_size;
};

class PairLauncher {
 public:
  static constexpr const char* label = "psammos::grid::shell_pairs";

  /// `scratch_bytes` caps the on-chip memory of a GPU team.
  void begin(const ExecutionSpace& space, std::size_t scratch_bytes) {
    launches_ = 0;
    scratch_bytes_ = scratch_bytes;
    fork(space);
  }

#if PSAMMOS_ENABLE_TUNED_KERNELS
  template <class Kernel>
  void launch(const ExecutionSpace& /*space*/, std::int64_t workers, const Kernel& kernel) {
    queue_.switch_to(int(launches_++ % workspaces_.size()));
    queue_.launch(label, int(divide_up<std::int64_t>(workers, Workers<Kernel>::threads)), 0,
                  Workers<Kernel>{kernel, workers});
  }

  template <class Kernel>
  void launch_teams(const ExecutionSpace& space, const TeamLaunch& shape, const Kernel& kernel) {
    constexpr std::size_t most_scratch = 48 << 10;
    const std::size_t bytes = shape.workspace_size * sizeof(double);
    const bool on_chip = bytes <= smaller(scratch_bytes_, most_scratch);
    const int teams = on_chip ? int(shape.pairs) : teams_for(space, shape);
    const InTeams<Kernel> in_teams{kernel, on_chip ? nullptr : workspace(space, teams, shape),
                                   shape.workspace_size};
    queue_.switch_to(int(launches_++ % workspaces_.size()));
    queue_.launch(label, teams, on_chip ? bytes : 0, in_teams, shape.threads);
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

  /// Is also the team, with the names of a Kokkos one.
  template <class Kernel>
  struct InTeams {
    static constexpr int threads = Kernel::most_threads;
    static constexpr int resident_teams = Kernel::resident_teams;

    __device__ void operator()() const {
      kernel.run(*this,
                 workspaces == nullptr ? Gpu<>::scratch() : workspaces + league_rank() * size);
    }

    __device__ static int league_rank() { return Gpu<>::team(); }
    __device__ static int league_size() { return int(gridDim.x); }
    __device__ static int team_rank() { return Gpu<>::thread(); }
    __device__ static int team_size() { return Gpu<>::team_size(); }
    __device__ static void team_barrier() { Gpu<>::sync_team(); }

    Kernel kernel;
    double* workspaces;
    std::int64_t size;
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

  template <class Kernel>
  void launch_teams(const ExecutionSpace& space, const TeamLaunch& shape, const Kernel& kernel) {
    using Policy =
        Kokkos::TeamPolicy<ExecutionSpace,
                           Kokkos::LaunchBounds<Kernel::most_threads, Kernel::resident_teams>>;
    const int teams = teams_for(space, shape);
    Kokkos::parallel_for(
        label, Policy(space, teams, shape.threads),
        InTeams<Kernel>{kernel, workspace(space, teams, shape), shape.workspace_size});
  }

  void join(const ExecutionSpace& /*space*/) {}

  template <class Kernel>
  struct InTeams {
    KOKKOS_FUNCTION void operator()(const Team& team) const {
      kernel.run(team, workspaces + team.league_rank() * size);
    }

    Kernel kernel;
    double* workspaces;
    std::int64_t size;
  };

 private:
  void fork(const ExecutionSpace& /*space*/) {}

  std::array<Values, 1> workspaces_;
#endif

  static int teams_for(const ExecutionSpace& space, const TeamLaunch& shape) {
    constexpr int most_workspace = 1 << 25;
    constexpr int most_gpu_threads = 1 << 19;
    const int most = on_gpu ? smaller(most_gpu_threads / shape.threads,
                                      divide_up(most_workspace, shape.workspace_size))
                            : host_threads(space);
    return int(smaller<std::int64_t>(shape.pairs, most));
  }

  /// For the next launch.
  double* workspace(const ExecutionSpace& space, int teams, const TeamLaunch& shape) {
    const std::size_t size = std::size_t(teams) * shape.workspace_size;
    Values& storage = workspaces_[launches_ % workspaces_.size()];
    if (storage.size() < size) {
      join(space);
      reserve(space, "psammos::grid::pair_workspace", storage, size);
      fork(space);
    }
    return storage.data();
  }

  std::size_t launches_ = 0;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace psammos::grid::detail
