#pragma once

#include <Kokkos_Core.hpp>
#include <psammos/core/error.hpp>

namespace psammos::test {

/// The labels of what Kokkos allocates during `action`.
template <class Action>
std::string allocations_in(const Action& action) {
  static std::string labels;
  labels.clear();
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        // Kokkos reports an empty scratch pool at each launch of teams.
        if (bytes > 0) labels += concat(label, ' ');
      });
  action();
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  return labels;
}

}  // namespace psammos::test
