#pragma once

#include <functional>
#include <psammos/planewave/basis.hpp>
#include <psammos/planewave/local_potential.hpp>
#include <psammos/planewave/radial.hpp>

namespace psammos::planewave {

/// Projectors run by atom, shell and m = -l, ..., l. With q = k + G, each is
/// (4 pi / sqrt(volume)) (-i)^l form(|q|) Y_lm(q) exp(-i q . position).
struct Atoms {
  /// By species.
  std::vector<std::vector<ProjectorShell>> shells;
  std::vector<int> species;
  std::vector<Vector3> positions;
};

/// The projectors themselves, one per column; with `orbital_shells`, the atoms' orbitals. Blocks.
BandView<double> atomic_functions(const ExecutionSpace& space, const PlaneWaves& waves,
                                  const Atoms& atoms);

/// For a host code that splits the plane waves over ranks, or has transforms of its own. A rank
/// holds G = 0 if that is among its plane waves.
template <class Policy>
struct HostHooks {
  /// Adds V psi to h_psi, in place of psammos's transforms.
  std::function<void(const ExecutionSpace&, ConstBands<Policy> psi, Bands<Policy> h_psi)> add_local;
  /// Replaces device values, which work on the instance may still be writing, by their sums over
  /// ranks.
  std::function<void(const ExecutionSpace&, const DeviceArray<typename Policy::Storage>&)>
      sum_over_ranks;
};

/// Of the energy sum of weight <psi| H_nonlocal - eigenvalue (S - 1) |psi>, at fixed D and q.
struct ProjectorDerivatives {
  /// -dE/dR
  std::vector<Vector3> forces;
  /// -(dE/d strain) / volume
  Matrix3 stress{};
};

namespace detail {
template <class Real>
struct WaveSpace;
}

/// H = kinetic + V + sum |beta_i> D_ij <beta_j| and S = 1 + sum |beta_i> q_ij <beta_j| at one k.
/// Work is ordered on the instance passed in; calls must not overlap. The setters block.
template <class Policy = DoublePrecision>
class Hamiltonian {
 public:
  using Real = Policy::Storage;

  /// Starts as that of free electrons. `grid` is not used if the hooks have `add_local`.
  Hamiltonian(const ExecutionSpace& space, const PlaneWaves& waves, const Index3& grid,
              const Options& options = {}, const HostHooks<Policy>& hooks = {});
  ~Hamiltonian();
  Hamiltonian(Hamiltonian&&) noexcept;
  Hamiltonian& operator=(Hamiltonian&&) noexcept;

  /// On the grid, x fastest.
  void set_potential(const ExecutionSpace& space, const Reals<Policy>& potential);

  /// D and q are zero until they are set.
  void set_atoms(const ExecutionSpace& space, const Atoms& atoms);

  /// One real symmetric matrix per atom, one after the other. Without `q`, S = 1.
  void set_couplings(const ExecutionSpace& space, const std::vector<double>& d,
                     const std::vector<double>& q = {});

  /// No two of the three may overlap. `s_psi` may be left out.
  void apply(const ExecutionSpace& space, ConstBands<Policy> psi, Bands<Policy> h_psi,
             Bands<Policy> s_psi = {});

  /// projections(i, band) = <beta_i|psi>
  void project(const ExecutionSpace& space, ConstBands<Policy> psi, Bands<Policy> projections);

  /// density += weight |psi(r)|^2 over the bands, with no augmentation
  void add_density(const ExecutionSpace& space, ConstBands<Policy> psi,
                   const Reals<Policy>& weights, const DeviceArray<Real>& density);

  /// `eigenvalues` may be empty if S = 1. Blocks.
  ProjectorDerivatives projector_derivatives(const ExecutionSpace& space, ConstBands<Policy> psi,
                                             const Reals<Policy>& weights,
                                             const Reals<Policy>& eigenvalues = {});

  std::int64_t size() const;
  std::int64_t projector_count() const;
  bool has_overlap() const;
  bool is_tuned() const;
  Reals<Policy> kinetic_energies() const;
  double mean_potential() const;

  /// For the eigensolver.
  const detail::WaveSpace<Real>& wave_space() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace psammos::planewave
