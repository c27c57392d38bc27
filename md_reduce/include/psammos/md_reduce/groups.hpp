// Centres of mass and gyration of any number of groups, in any consistent units.
#pragma once

#include <memory>
#include <psammos/core/communicator.hpp>
#include <psammos/md_reduce/atoms.hpp>

namespace psammos::md_reduce {

/// Unwrapped, and not wrapped back.
struct Centre {
  Vector3 position;
  double mass;
};

/// The mass-weighted mean square about the centre.
struct Gyration {
  /// xx, yy, zz, xy, xz, yz
  double tensor[6];
  double radius;
};

struct GroupOptions {
  /// For errors, which otherwise give the group's number.
  std::vector<std::string> names{};
  /// One per group, to multiply the sum of mass times position in place of 1 / (sum of masses).
  DeviceArray<const double> inverse_masses{};
  /// Also write the centres to host-visible memory, in the same launch.
  bool host_visible = false;
  /// With several ranks, each lists the members that it owns of the same groups, which may be none.
  /// One sum over ranks serves all groups, and all ranks get all results.
  Communicator ranks{};
};

namespace detail {
struct GroupState;
}

/// Results repeat bit for bit, on a CPU for any number of threads. Work is ordered on the instance
/// passed in, and calls must not overlap. Copies share their state.
///
/// A group with no mass, a negative one, or a position that is not finite, gets a zero centre and
/// mass. The first call after the device has found that throws an error with the group's name.
class Groups {
 public:
  /// Group g has the members from offsets[g] to offsets[g + 1], and groups may share atoms. Member
  /// i is atom indices(i), or with no indices atom i. Blocks.
  Groups(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets,
         const DeviceArray<const int>& indices = {}, const GroupOptions& options = {});

  /// For after the engine has reordered its atoms, also if it wrote into the same View. Keeps the
  /// View, not a copy. Blocks.
  void set_indices(const ExecutionSpace& space, const DeviceArray<const int>& indices);

  /// For after atoms have joined or left the groups, or moved between ranks. Blocks.
  void set_members(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets,
                   const DeviceArray<const int>& indices = {});

  /// One launch, on one rank.
  void compute_centres(const ExecutionSpace& space, const Atoms& atoms);

  /// The centres, and in a second launch the gyration about them.
  void compute_gyration(const ExecutionSpace& space, const Atoms& atoms);

  int size() const;
  DeviceArray<const Centre> centres() const;
  DeviceArray<const Gyration> gyrations() const;

  /// With `host_visible`. Call `wait` before reading.
  Kokkos::View<const Centre*, PinnedSpace> host_visible_centres() const;

  /// Waits for the instance, and throws if a group had no centre.
  void wait(const ExecutionSpace& space) const;

  /// Copies that block.
  std::vector<Centre> host_centres(const ExecutionSpace& space) const;
  std::vector<Gyration> host_gyrations(const ExecutionSpace& space) const;

  /// For the restraints.
  detail::GroupState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::GroupState> state_;
};

}  // namespace psammos::md_reduce
