#include <algorithm>
#include <limits>

#include "reductions.hpp"

namespace psammos::md_reduce {
namespace {

using detail::GroupState;

std::string name_in(const GroupOptions& options, std::size_t group) {
  return options.names.empty() ? concat("group ", group)
                               : concat("group '", options.names[group], "'");
}

std::size_t checked_count(const std::vector<std::int64_t>& offsets, const GroupOptions& options) {
  require(!offsets.empty() && offsets.front() == 0, "offsets must start with 0");
  require(offsets.back() <= std::numeric_limits<int>::max(),
          "the groups have 2^31 members or more");
  const std::size_t count = offsets.size() - 1;
  require(options.names.empty() || options.names.size() == count,
          "options.names must have one entry per group");
  require(options.inverse_masses.size() == 0 || options.inverse_masses.size() == count,
          "options.inverse_masses must have one entry per group");
  for (std::size_t g = 0; g < count; ++g) {
    if (offsets[g + 1] < offsets[g]) fail("offsets fall at ", name_in(options, g));
    if (offsets[g + 1] == offsets[g] && options.ranks.size() == 1)
      fail(name_in(options, g), " is empty");
  }
  return count;
}

/// Returns the index in the upper half, as unsigned so that a negative one wins, and its place.
std::uint64_t highest_index(const ExecutionSpace& space, const int* indices, std::int64_t count) {
  std::uint64_t highest = 0;
  Kokkos::parallel_reduce(
      "psammos::md_reduce::check_indices", Range(space, 0, count),
      KOKKOS_LAMBDA(std::int64_t i, std::uint64_t& most) {
        most = larger(most, std::uint64_t{std::uint32_t(indices[i])} << 32 | std::uint64_t(i));
      },
      Kokkos::Max<std::uint64_t>(highest));
  wait_for(space);
  return highest;
}

detail::AtomLoader loader_of(const GroupState& state, const Atoms& atoms) {
  Matrix3 steps{};
  for (int axis = 0; axis < 3; ++axis) steps[axis] = add({}, atoms.cell[axis], atoms.images.sign);
  return {atoms, detail::data_or_null(state.indices), steps};
}

template <class Reduction>
void reduce_groups(const ExecutionSpace& space, const char* label, GroupState& state,
                   const Reduction& reduction) {
  const Communicator& ranks = state.options.ranks;
  if (ranks.size() == 1) return reduce(space, label, state.schedule.pieces(), reduction);
  const std::size_t count = state.centres.size();
  reserve(space, "psammos::md_reduce::shared_sums", state.shared_sums, Reduction::width * count);
  const DeviceArray<double> sums = head(state.shared_sums, Reduction::width * count);
  // A group with no members here is not visited.
  Kokkos::deep_copy(space, sums, 0.0);
  const detail::Unfinished<Reduction> own{
      reduction, reinterpret_cast<detail::Sums<Reduction::width>*>(sums.data())};
  reduce(space, label, state.schedule.pieces(), own);
  ranks.sum(space, sums);
  Kokkos::parallel_for("psammos::md_reduce::finish", Range(space, 0, std::int64_t(count)), own);
  // All ranks must learn of a group with no centre in the same call.
  wait_for(space);
}

/// Leaves `state` as it was if the indices do not fit the offsets.
void take_indices(const ExecutionSpace& space, GroupState& state,
                  const std::vector<std::int64_t>& offsets, const DeviceArray<const int>& indices) {
  const std::int64_t members = offsets.back();
  require(indices.size() == 0 || std::int64_t(indices.size()) >= members, "indices has ",
          indices.size(), " elements, but the groups have ", members, " members");
  wait_for(space);
  const bool listed = indices.size() > 0 && members > 0;
  const std::uint64_t found = listed ? highest_index(space, indices.data(), members) : 0;
  const int highest = listed ? int(found >> 32) : int(members - 1);
  const std::int64_t place = listed ? std::uint32_t(found) : members - 1;
  const int group = int(std::ranges::upper_bound(offsets, place) - offsets.begin()) - 1;
  if (listed && highest < 0) fail(state.name_of(group), " has the negative index ", highest);
  state.indices = indices;
  state.highest_atom = highest;
  state.group_of_highest = group;
  ++state.version;
}

}  // namespace

std::string GroupState::name_of(int group) const { return name_in(options, group); }

void GroupState::check_reach(const char* array, std::int64_t size) const {
  if (highest_atom >= size)
    fail(name_of(group_of_highest), " has the index ", highest_atom, ", but ", array, " has ", size,
         " atoms");
}

void GroupState::report_fault(const ExecutionSpace& space) const {
  volatile int& found = fault();
  if (found == 0) return;
  wait_for(space);
  const int group = found - 1;
  found = 0;
  fail(name_of(group),
       " has no centre: it has no mass or a negative one, or a position is not finite");
}

Groups::Groups(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets,
               const DeviceArray<const int>& indices, const GroupOptions& options) {
  const std::size_t count = checked_count(offsets, options);
  const auto unset = [](const char* label) {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label));
  };
  state_ = std::make_shared<GroupState>(
      GroupState{offsets, options, detail::Schedule(space, offsets),
                 DeviceArray<Centre>(
                     Kokkos::view_alloc(space, std::string("psammos::md_reduce::centres")), count),
                 Kokkos::View<int, PinnedSpace>(unset("psammos::md_reduce::fault"))});
  state_->fault() = 0;
  if (options.host_visible)
    state_->host_visible =
        Kokkos::View<Centre*, PinnedSpace>(unset("psammos::md_reduce::host_centres"), count);
  set_indices(space, indices);
}

void Groups::set_indices(const ExecutionSpace& space, const DeviceArray<const int>& indices) {
  take_indices(space, *state_, state_->offsets, indices);
}

void Groups::set_members(const ExecutionSpace& space, const std::vector<std::int64_t>& offsets,
                         const DeviceArray<const int>& indices) {
  GroupState& state = *state_;
  require(offsets.size() == state.offsets.size(), "offsets has ", offsets.size(),
          " entries, but there are ", size(), " groups");
  checked_count(offsets, state.options);
  const detail::Schedule schedule(space, offsets);
  take_indices(space, state, offsets, indices);
  state.offsets = offsets;
  state.schedule = schedule;
}

void Groups::compute_centres(const ExecutionSpace& space, const Atoms& atoms) {
  GroupState& state = *state_;
  state.report_fault(space);
  state.check_reach("positions", atoms.positions.size);
  state.check_reach("masses", atoms.masses.size);
  state.check_reach("images", atoms.images.size);
  reduce_groups(
      space, "psammos::md_reduce::centres", state,
      detail::CentreSums{loader_of(state, atoms), state.inverse_masses(), state.centres.data(),
                         detail::data_or_null(state.host_visible), state.fault.data()});
}

void Groups::compute_gyration(const ExecutionSpace& space, const Atoms& atoms) {
  GroupState& state = *state_;
  compute_centres(space, atoms);
  reserve(space, "psammos::md_reduce::gyrations", state.gyrations, size());
  reduce_groups(space, "psammos::md_reduce::gyration", state,
                detail::GyrationSums{loader_of(state, atoms), state.inverse_masses(),
                                     state.centres.data(), state.gyrations.data()});
}

int Groups::size() const { return int(state_->centres.size()); }
DeviceArray<const Centre> Groups::centres() const { return state_->centres; }
DeviceArray<const Gyration> Groups::gyrations() const { return state_->gyrations; }

Kokkos::View<const Centre*, PinnedSpace> Groups::host_visible_centres() const {
  require(state_->options.host_visible, "host_visible_centres needs options.host_visible");
  return state_->host_visible;
}

void Groups::wait(const ExecutionSpace& space) const {
  wait_for(space);
  state_->report_fault(space);
}

std::vector<Centre> Groups::host_centres(const ExecutionSpace& space) const {
  std::vector<Centre> copy = download(space, centres());
  state_->report_fault(space);
  return copy;
}

std::vector<Gyration> Groups::host_gyrations(const ExecutionSpace& space) const {
  require(state_->gyrations.size() == state_->centres.size(),
          "host_gyrations needs compute_gyration first");
  std::vector<Gyration> copy = download(space, gyrations());
  state_->report_fault(space);
  return copy;
}

}  // namespace psammos::md_reduce
