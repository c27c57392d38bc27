#include <algorithm>
#include <psammos/planewave/blocks.hpp>

#include "projectors.hpp"

namespace psammos::planewave {

namespace {

std::int64_t zero_row_of(const PlaneWaves& waves) {
  const auto zero = std::ranges::find_if(
      waves.miller, [](const Index3& m) { return m[0] == 0 && m[1] == 0 && m[2] == 0; });
  return zero == waves.miller.end() ? -1 : zero - waves.miller.begin();
}

template <class Value>
bool overlap(const Columns<const Value>& a, const Columns<Value>& b) {
  if (a.rows == 0 || a.columns == 0 || b.columns == 0) return false;
  return a.data <= &b(b.rows - 1, b.columns - 1) && b.data <= &a(a.rows - 1, a.columns - 1);
}

}  // namespace

template <class Policy>
struct Hamiltonian<Policy>::State {
  LocalPotential<Policy>& own_local(const char* call) const {
    require(local != nullptr, call,
            " needs psammos's own transforms, but hooks.add_local replaces them");
    return *local;
  }

  ConstBands<Policy> checked_input(ConstBands<Policy> psi) const {
    return checked(psi, "psi", wave_space.rows, psi.columns);
  }

  PlaneWaves waves;
  detail::WaveSpace<Real> wave_space;
  decltype(HostHooks<Policy>::add_local) add_local;
  /// With half of the caller's budget, for the transforms and the projectors each.
  Options options;
  Reals<Policy> kinetic{};
  double mean_potential = 0;
  std::unique_ptr<LocalPotential<Policy>> local{};
  std::unique_ptr<detail::Projectors<Real>> projectors{};
};

template <class Policy>
Hamiltonian<Policy>::Hamiltonian(const ExecutionSpace& space, const PlaneWaves& waves,
                                 const Index3& grid, const Options& options,
                                 const HostHooks<Policy>& hooks)
    : state_(new State{waves,
                       {std::int64_t(waves.miller.size()), waves.gamma_only, zero_row_of(waves),
                        hooks.sum_over_ranks},
                       hooks.add_local,
                       options}) {
  state_->options.workspace_bytes /= 2;
  require(is_finite(waves.k), "waves.k is not finite");
  require(!waves.gamma_only || norm(waves.k) == 0, "waves.gamma_only needs k = 0");
  require(!hooks.sum_over_ranks || hooks.add_local,
          "hooks.sum_over_ranks needs hooks.add_local, since a transform needs all plane waves");
  const std::vector<double> energies = waves.kinetic_energies();
  state_->kinetic = upload(space, "psammos::planewave::kinetic",
                           std::vector<Real>(energies.begin(), energies.end()));
  if (!hooks.add_local) {
    state_->local = std::make_unique<LocalPotential<Policy>>(
        space, Placement{grid, index_map(waves, grid), waves.gamma_only}, state_->options);
  }
}

template <class Policy>
Hamiltonian<Policy>::~Hamiltonian() = default;
template <class Policy>
Hamiltonian<Policy>::Hamiltonian(Hamiltonian&&) noexcept = default;
template <class Policy>
Hamiltonian<Policy>& Hamiltonian<Policy>::operator=(Hamiltonian&&) noexcept = default;

template <class Policy>
void Hamiltonian<Policy>::set_potential(const ExecutionSpace& space,
                                        const Reals<Policy>& potential) {
  state_->mean_potential = state_->own_local("set_potential").set_potential(space, potential);
}

template <class Policy>
void Hamiltonian<Policy>::set_atoms(const ExecutionSpace& space, const Atoms& atoms) {
  state_->projectors = std::make_unique<detail::Projectors<Real>>(
      space, state_->wave_space, state_->waves, atoms, state_->options);
}

template <class Policy>
void Hamiltonian<Policy>::set_couplings(const ExecutionSpace& space, const std::vector<double>& d,
                                        const std::vector<double>& q) {
  require(state_->projectors != nullptr, "set_couplings needs set_atoms first");
  state_->projectors->set_couplings(space, d, q);
}

template <class Policy>
void Hamiltonian<Policy>::apply(const ExecutionSpace& space, ConstBands<Policy> psi,
                                Bands<Policy> h_psi, Bands<Policy> s_psi) {
  const ProfilingRegion region("psammos::planewave::apply");
  State& state = *state_;
  psi = state.checked_input(psi);
  h_psi = checked(h_psi, "h_psi", psi.rows, psi.columns);
  if (s_psi.columns > 0) s_psi = checked(s_psi, "s_psi", psi.rows, psi.columns);
  require(
      !overlap(psi, h_psi) && !overlap(psi, s_psi) && !overlap(ConstBands<Policy>(h_psi), s_psi),
      "psi, h_psi and s_psi must not overlap");
  if (state.local) {
    state.local->apply(space, state.kinetic, psi, h_psi);
  } else {
    apply_kinetic<Policy>(space, state.kinetic, psi, h_psi);
    state.add_local(space, psi, h_psi);
  }
  if (s_psi.columns > 0) copy_columns(space, psi, s_psi);
  if (state.projectors) state.projectors->apply(space, psi, h_psi, s_psi);
}

template <class Policy>
void Hamiltonian<Policy>::project(const ExecutionSpace& space, ConstBands<Policy> psi,
                                  Bands<Policy> projections) {
  psi = state_->checked_input(psi);
  projections = checked(projections, "projections", projector_count(), psi.columns);
  if (state_->projectors) state_->projectors->project(space, psi, projections);
}

template <class Policy>
void Hamiltonian<Policy>::add_density(const ExecutionSpace& space, ConstBands<Policy> psi,
                                      const Reals<Policy>& weights,
                                      const DeviceArray<Real>& density) {
  const ProfilingRegion region("psammos::planewave::add_density");
  state_->own_local("add_density")
      .add_density(space, psi, weights, 1 / state_->waves.cell.volume(), density);
}

template <class Policy>
ProjectorDerivatives Hamiltonian<Policy>::projector_derivatives(const ExecutionSpace& space,
                                                                ConstBands<Policy> psi,
                                                                const Reals<Policy>& weights,
                                                                const Reals<Policy>& eigenvalues) {
  psi = state_->checked_input(psi);
  require_size(weights.size(), psi.columns, "weights");
  if (has_overlap()) require_size(eigenvalues.size(), psi.columns, "eigenvalues");
  if (!state_->projectors) return {};
  return state_->projectors->derivatives(space, psi, weights.data(), eigenvalues.data());
}

template <class Policy>
std::int64_t Hamiltonian<Policy>::size() const {
  return state_->wave_space.rows;
}
template <class Policy>
std::int64_t Hamiltonian<Policy>::projector_count() const {
  return state_->projectors ? state_->projectors->count() : 0;
}
template <class Policy>
bool Hamiltonian<Policy>::has_overlap() const {
  return state_->projectors && state_->projectors->has_overlap();
}
template <class Policy>
bool Hamiltonian<Policy>::is_tuned() const {
  return state_->local && state_->local->is_tuned();
}
template <class Policy>
Reals<Policy> Hamiltonian<Policy>::kinetic_energies() const {
  return state_->kinetic;
}
template <class Policy>
double Hamiltonian<Policy>::mean_potential() const {
  return state_->mean_potential;
}
template <class Policy>
const detail::WaveSpace<typename Policy::Storage>& Hamiltonian<Policy>::wave_space() const {
  return state_->wave_space;
}

template class Hamiltonian<SinglePrecision>;
template class Hamiltonian<MixedPrecision>;
template class Hamiltonian<DoublePrecision>;

}  // namespace psammos::planewave
