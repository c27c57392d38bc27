// What Kokkos Tools see of a piece of code.
#pragma once

#include <functional>
#include <psammos/core/kokkos.hpp>

namespace psammos::test {

struct Event {
  std::string label;
  /// As Kokkos Tools number it. A global fence has a number that no instance has.
  std::uint32_t instance;
};

struct Events {
  /// The labels, each followed by a space.
  std::string allocations;
  std::vector<Event> kernels;
  /// Kokkos reports these from version 3.5 on.
  std::vector<Event> fences;
};

/// Call before Kokkos starts. It would otherwise fence around every kernel, on a tool's behalf.
void prepare_for_events();

/// That one of psammos's allocations, counted from 0, throws std::bad_alloc.
Events events_in(const std::function<void()>& action, int failing_allocation = -1);

inline std::string allocations_in(const std::function<void()>& action) {
  return events_in(action).allocations;
}

}  // namespace psammos::test
