#pragma once

#include <algorithm>
#include <psammos/core/kokkos.hpp>

namespace psammos::scf {

/// Wall time by phase, in the order of first use.
struct Timings {
  struct Phase {
    std::string name;
    double seconds = 0;
    std::int64_t calls = 0;
  };

  void add(const std::string& name, double seconds, std::int64_t calls = 1) {
    auto phase = std::ranges::find_if(phases, [&](const Phase& each) { return each.name == name; });
    if (phase == phases.end()) phase = phases.insert(phase, {name});
    phase->seconds += seconds;
    phase->calls += calls;
  }

  /// Until the device has finished the step.
  template <class Step>
  void time(const std::string& name, const Step& step) {
    const Kokkos::Timer timer;
    step();
    wait_for(ExecutionSpace());
    add(name, timer.seconds());
  }

  std::vector<Phase> phases;
};

}  // namespace psammos::scf
