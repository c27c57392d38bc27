#include "com/analysis.hpp"

namespace psammos::com {
namespace {

template <class T>
Kokkos::View<T* [3], Kokkos::LayoutRight, MemorySpace> as_table(
    const DeviceArray<Triple<T>>& triples) {
  return Kokkos::View<T* [3], Kokkos::LayoutRight, MemorySpace>(
      reinterpret_cast<T*>(triples.data()), triples.size());
}

template <class T>
void copy(const ExecutionSpace& space, const std::vector<T>& from, const DeviceArray<T>& to) {
  Kokkos::deep_copy(space, to, HostSpan<const T>(from.data(), from.size()));
}

}  // namespace

Analysis::Analysis(const Topology& topology, const Selection& selection)
    : groups_(space_, selection.offsets, upload(space_, "indices", selection.indices),
              {.names = selection.names}),
      masses_(upload(space_, "masses", topology.masses)),
      positions_("positions", masses_.size()),
      images_("images", masses_.size()),
      forces_("forces", selection.spring ? masses_.size() : 0) {
  if (selection.spring) restraints_.emplace(space_, groups_, std::vector{*selection.spring});
}

FrameResults Analysis::of(const Frame& frame) {
  copy(space_, frame.positions, positions_);
  copy(space_, frame.images, images_);
  const md_reduce::Atoms atoms{
      as_table(positions_), masses_, {md_reduce::ImageSign::lammps, as_table(images_)}, frame.cell};
  groups_.compute_gyration(space_, atoms);
  FrameResults results{groups_.host_centres(space_), groups_.host_gyrations(space_)};
  if (!restraints_) return results;
  Kokkos::deep_copy(space_, as_table(forces_), 0.0);
  restraints_->apply(space_, atoms, as_table(forces_));
  results.spring = restraints_->host_springs(space_)[0];
  results.totals = restraints_->host_totals(space_);
  results.forces = download(space_, forces_);
  return results;
}

}  // namespace psammos::com
