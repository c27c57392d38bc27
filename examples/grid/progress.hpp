#pragma once

#include <cstdio>
#include <psammos/core/error.hpp>
#include <psammos/core/version.hpp>
#include <psammos/grid/plan.hpp>

#include "support/runtime.hpp"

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

inline void print_back_end(grid::Kernels kernels, const Communicator& ranks) {
  std::printf("%s\n", concat("psammos ", version(), ": ", grid::name_of(kernels), " kernels on ",
                             describe_resources(ranks))
                          .c_str());
}

}  // namespace psammos::drivers
