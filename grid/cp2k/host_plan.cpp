#include "host_plan.hpp"

#include <algorithm>

namespace psammos::cp2k {
namespace {

/// CP2K reuses buffers, so they may be longer than the list needs. Only that part travels.
void zero_beyond(HostValues buffer, std::size_t used) {
  std::fill(buffer.begin() + std::ptrdiff_t(used), buffer.end(), 0.0);
}

}  // namespace

grid::ConstValues HostPlan::Mirror::for_reading(const ExecutionSpace& space, ConstHostValues host) {
  if (!on_gpu) return grid::ConstValues(host.data(), host.size());
  reserve(space, "psammos::cp2k::mirror", device_, host.size());
  const grid::Values copy = head(device_, host.size());
  Kokkos::deep_copy(space, copy, HostSpan<const double>(host.data(), host.size()));
  return copy;
}

grid::Values HostPlan::Mirror::for_writing(const ExecutionSpace& space, HostValues host) {
  if (!on_gpu) return grid::Values(host.data(), host.size());
  reserve(space, "psammos::cp2k::mirror", device_, host.size());
  return head(device_, host.size());
}

void HostPlan::Mirror::copy_back(const ExecutionSpace& space, HostValues host) const {
  if (!on_gpu || host.empty()) return;
  Kokkos::deep_copy(space, HostSpan<double>(host.data(), host.size()), head(device_, host.size()));
}

HostPlan::HostPlan(const grid::TaskList& list) : plan_(space_, list), grids_(list.levels.size()) {}

void HostPlan::collocate(grid::Operator op, ConstHostValues density,
                         const std::vector<HostValues>& grids) {
  const auto used = [&](std::size_t l) { return grids[l].first(plan_.levels()[l].local_size()); };
  grid::Grids outputs;
  for (std::size_t l = 0; l < grids.size(); ++l) {
    outputs.push_back(grids_[l].for_writing(space_, used(l)));
  }
  plan_.collocate(space_, density_.for_reading(space_, density.first(plan_.matrix_size())), outputs,
                  op);
  for (std::size_t l = 0; l < grids.size(); ++l) {
    grids_[l].copy_back(space_, used(l));
    zero_beyond(grids[l], used(l).size());
  }
  wait_for(space_);
}

void HostPlan::integrate(grid::MatrixKind kind, const std::vector<HostValues>& potential,
                         ConstHostValues density, HostValues matrix, HostValues forces,
                         HostValues virial) {
  grid::ConstGrids inputs;
  for (std::size_t l = 0; l < potential.size(); ++l) {
    inputs.push_back(
        grids_[l].for_reading(space_, potential[l].first(plan_.levels()[l].local_size())));
  }
  grid::Derivatives derivatives;
  if (!forces.empty() || !virial.empty()) {
    derivatives = {density_.for_reading(space_, density.first(plan_.matrix_size())),
                   forces_.for_writing(space_, forces), virial_.for_writing(space_, virial)};
  }
  const HostValues used = matrix.first(plan_.matrix_size());
  plan_.integrate(space_, inputs, matrix_.for_writing(space_, used), derivatives, kind);
  matrix_.copy_back(space_, used);
  zero_beyond(matrix, used.size());
  forces_.copy_back(space_, forces);
  virial_.copy_back(space_, virial);
  wait_for(space_);
}

}  // namespace psammos::cp2k
