#pragma once

#include <algorithm>

#include "report.hpp"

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
  std::ranges::sort(times);
  return (times[(repeats - 1) / 2] + times[repeats / 2]) / 2;
}

/// Adds the time until the slowest rank is done.
template <class Action>
void time_on_ranks(Report& report, const std::string& input, const std::string& call,
                   const Action& action) {
  report.add({input, call, median_seconds(report.repeats(), [&] {
                action();
                report.ranks().together([] { wait_for(ExecutionSpace()); });
              })});
}

}  // namespace psammos::bench
