#pragma once

#include <cstdio>
#include <psammos/core/version.hpp>
#include <psammos/grid/builder.hpp>
#include <psammos/grid/plan.hpp>

namespace psammos::drivers {

/// Names a step before it runs, and its time when the device has finished it.
template <class Step>
void timed(const char* name, const Step& step) {
  std::printf("%-20s", name);
  std::fflush(stdout);
  const Kokkos::Timer timer;
  try {
    step();
  } catch (...) {
    std::printf("\n");
    throw;
  }
  wait_for(ExecutionSpace());
  std::printf("%10.2f ms\n", 1e3 * timer.seconds());
}

inline void print_back_end(grid::Kernels kernels) {
  std::printf("%s\n", concat("psammos ", version(), ": ", grid::name_of(kernels), " kernels on ",
                             describe_back_end())
                          .c_str());
}

/// A system's task list and plan, made with a report.
struct Job {
  Job(const grid::System& system, const grid::BuildOptions& options, grid::Kernels kernels) {
    print_back_end(kernels);
    timed("task list", [&] { list = grid::build_task_list(system, options); });
    timed("set-up", [&] {
      plan = std::make_unique<grid::Plan>(space, list, grid::Options{.kernels = kernels});
    });
    const Index3& points = list.levels.front().points;
    std::printf("  %zu atoms, %zu tasks, %zu levels, finest grid %d x %d x %d\n",
                list.positions.size(), list.tasks.size(), list.levels.size(), points[0], points[1],
                points[2]);
  }

  double volume_element() const { return Lattice(list.levels.front().step).volume(); }

  ExecutionSpace space;
  grid::TaskList list;
  std::unique_ptr<grid::Plan> plan;
};

}  // namespace psammos::drivers
