#pragma once

#include <algorithm>
#include <psammos/core/kokkos.hpp>

namespace psammos::bench {

/// Until the default instance is done, after one run that is not counted.
template <class Action>
double median_seconds(int repeats, const Action& action) {
  std::vector<double> times;
  for (int repeat = 0; repeat <= repeats; ++repeat) {
    const Kokkos::Timer timer;
    action();
    wait_for(ExecutionSpace());
    if (repeat > 0) times.push_back(timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return (times[(repeats - 1) / 2] + times[repeats / 2]) / 2;
}

}  // namespace psammos::bench
