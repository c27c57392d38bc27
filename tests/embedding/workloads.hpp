// Each module at work on the caller's instance, as an application would use it step after step.
#pragma once

#include <functional>
#include <psammos/core/kokkos.hpp>

namespace psammos::test {

struct Workload {
  /// The first kernel of a step reads this.
  DeviceArray<double> input;
  /// A step overwrites this, through all of its kernels.
  DeviceArray<double> output;
  std::function<void()> step;
};

/// On a new stream, where there are streams.
ExecutionSpace own_instance();

std::vector<std::string> workload_names();
Workload make_workload(const ExecutionSpace& space, const std::string& name);

}  // namespace psammos::test
