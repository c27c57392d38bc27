#pragma once

#include <psammos/md_reduce/groups.hpp>

#if PSAMMOS_ENABLE_TUNED_KERNELS
#include "../tuned/tuned_reduce.hpp"
#else
#include "portable_reduce.hpp"
#endif

namespace psammos::md_reduce::detail {

KOKKOS_FORCEINLINE_FUNCTION double mass_of(const Masses& masses, std::int64_t atom) {
  return masses.single ? static_cast<const float*>(masses.data)[atom * masses.stride]
                       : static_cast<const double*>(masses.data)[atom * masses.stride];
}

template <class View>
auto* data_or_null(const View& view) {
  return view.size() > 0 ? view.data() : nullptr;
}

struct GroupState {
  std::string name_of(int group) const;

  const double* inverse_masses() const { return data_or_null(options.inverse_masses); }

  /// Throws if an array of `size` atoms is too short for the groups.
  void check_reach(const char* array, std::int64_t size) const;

  /// Throws if the device has met a group with no centre since the last time.
  void report_fault(const ExecutionSpace& space) const;

  std::vector<std::int64_t> offsets;
  GroupOptions options;
  Schedule schedule;
  DeviceArray<Centre> centres;
  /// One more than the number of such a group, or 0.
  Kokkos::View<int, PinnedSpace> fault;
  Kokkos::View<Centre*, PinnedSpace> host_visible{};
  DeviceArray<Gyration> gyrations{};
  /// [group][sum], on their way between ranks.
  DeviceArray<double> shared_sums{};
  DeviceArray<const int> indices{};
  /// Counts the changes of members or indices.
  std::int64_t version = 0;
  int highest_atom = -1;
  int group_of_highest = 0;
};

}  // namespace psammos::md_reduce::detail
