// The GPU baselines of md_reduce.
#pragma once

#include <psammos/md_reduce/groups.hpp>

namespace psammos::bench {

/// NAMD's arrays, with the groups' members.
struct MdArrays {
  KOKKOS_FUNCTION md_reduce::Centre weighted(std::int64_t member) const {
    const int atom = indices[member];
    Vector3 position{x[0][atom], x[1][atom], x[2][atom]};
    for (int axis = 0; axis < 3; ++axis) position = add(position, cell[axis], -images[axis][atom]);
    return {add({}, position, masses[atom]), masses[atom]};
  }

  const double* x[3];
  const signed char* images[3];
  const float* masses;
  const int* indices;
  Matrix3 cell;
};

class UsualCentres {
 public:
  UsualCentres(const MdArrays& arrays, const std::vector<std::int64_t>& offsets, bool host_visible);

  /// NAMD's scheme: one launch per pair of groups, with a reduction in each block, atomic sums, and
  /// the last block finishing.
  void by_pairs();

  /// CUB's segmented reduction, which divides as it writes. False if there is no CUB.
  bool by_segments();

  DeviceArray<md_reduce::Centre> centres;

 private:
  MdArrays arrays_;
  std::vector<std::int64_t> offsets_;
  DeviceArray<int> device_offsets_;
  Kokkos::View<md_reduce::Centre*, PinnedSpace> host_visible_;
  DeviceArray<double> sums_;
  DeviceArray<unsigned> arrivals_;
  DeviceArray<char> workspace_;
};

}  // namespace psammos::bench
