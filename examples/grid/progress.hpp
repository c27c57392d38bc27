#pragma once

#include <cstdio>
#include <print>
#include <psammos/core/version.hpp>
#include <psammos/grid/plan.hpp>

#include "support/runtime.hpp"

namespace psammos::drivers {

/// Names a step before it runs, and its time when the device has finished it.
template <class Step>
void timed(const char* name, const Step& step) {
  std::print("{:20}", name);
  std::fflush(stdout);
  const Kokkos::Timer timer;
  try {
    step();
  } catch (...) {
    std::println();
    throw;
  }
  wait_for(ExecutionSpace());
  std::println("{:10.2f} ms", 1e3 * timer.seconds());
}

inline void print_back_end(grid::Kernels kernels, const Communicator& ranks) {
  std::println("psammos {}: {} kernels on {}", version(), grid::name_of(kernels),
               describe_resources(ranks));
}

}  // namespace psammos::drivers
