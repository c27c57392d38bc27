// The interface of the local potential's stages, and how they move bands.
#pragma once

#include "budget.hpp"
#include "stick_layout.hpp"

namespace psammos::planewave::detail {

/// The bands of a call. Transform t carries band t or, with Gamma-only storage, bands 2 t and
/// 2 t + 1 as its real and imaginary parts in real space.
template <class Real>
struct BandWork {
  KOKKOS_FUNCTION std::int64_t transforms() const {
    return gamma_only ? (psi.columns + 1) / 2 : psi.columns;
  }

  /// One row of a transform's bands.
  struct Row {
    Wave wave;
    Real kinetic;
    Complex<Real> first;
    Complex<Real> second;
  };

  KOKKOS_FORCEINLINE_FUNCTION Row load(const Wave& wave, std::int64_t transform) const {
    return {
        wave, kinetic == nullptr ? 0 : kinetic[wave.row],
        psi(wave.row, gamma_only ? 2 * transform : transform),
        gamma_only && has_second(transform) ? psi(wave.row, 2 * transform + 1) : Complex<Real>()};
  }

  /// Calls put(line, z, value) for what one row adds to a transform.
  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void scatter(const Row& row, const Put& put) const {
    const auto& [wave, unused, a, b] = row;
    if (wave.line < 0) return;
    if (!gamma_only) return put(wave.line, wave.z, a);
    if (wave.line == wave.opposite_line && wave.z == wave.opposite_z) {
      return put(wave.line, wave.z, Complex<Real>(a.real(), b.real()));
    }
    put(wave.line, wave.z, Complex<Real>(a.real() - b.imag(), a.imag() + b.real()));
    put(wave.opposite_line, wave.opposite_z,
        Complex<Real>(a.real() + b.imag(), b.real() - a.imag()));
  }

  /// Writes one row of h_psi from get(line, z) and the kinetic term.
  template <class Get>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Row& row, std::int64_t transform,
                                          const Get& get) const {
    const auto& [wave, energy, a, b] = row;
    const Complex<Real> f = wave.line < 0 ? Complex<Real>() : Complex<Real>(get(wave.line, wave.z));
    if (!gamma_only) {
      h_psi(wave.row, transform) = f + energy * a;
      return;
    }
    const Complex<Real> g =
        wave.line < 0 ? f : Complex<Real>(get(wave.opposite_line, wave.opposite_z));
    h_psi(wave.row, 2 * transform) = Real(0.5) * (f + Kokkos::conj(g)) + energy * a;
    if (has_second(transform)) {
      h_psi(wave.row, 2 * transform + 1) =
          Real(0.5) * Complex<Real>(f.imag() + g.imag(), g.real() - f.real()) + energy * b;
    }
  }

  /// The weights of the squares of a transform's real and imaginary parts.
  KOKKOS_FUNCTION Complex<Real> weights_of(std::int64_t transform) const {
    if (!gamma_only) return {weights[transform], weights[transform]};
    return {weights[2 * transform], has_second(transform) ? weights[2 * transform + 1] : Real(0)};
  }

  KOKKOS_FUNCTION bool has_second(std::int64_t transform) const {
    return 2 * transform + 1 < psi.columns;
  }

  bool gamma_only;
  Columns<const Complex<Real>> psi;
  // For applying the potential. `kinetic` may be null.
  Columns<Complex<Real>> h_psi;
  const Real* kinetic;
  // For the density.
  const Real* weights;
};

/// Calls body(job, worker) on the host: on all threads for a CPU, and one by one for a GPU.
template <class Body>
void for_each_job(const ExecutionSpace& space, std::int64_t jobs, int workers, const Body& body) {
  const auto work = [&](std::int64_t worker) {
    for (auto job = jobs * worker / workers; job < jobs * (worker + 1) / workers; ++job)
      body(job, worker);
  };
#if PSAMMOS_ON_GPU
  (void)space;
  work(0);
#else
  Kokkos::parallel_for("psammos::planewave::pruned_transforms", Range(space, 0, workers), work);
#endif
}

template <class Policy>
class LocalStage {
 public:
  using Real = Policy::Storage;

  LocalStage() = default;
  LocalStage(const LocalStage&) = delete;
  LocalStage& operator=(const LocalStage&) = delete;
  virtual ~LocalStage() = default;

  /// Keeps `potential` times `scale`.
  virtual void set_potential(const ExecutionSpace& space, const Real* potential, double scale) = 0;
  virtual void apply(const ExecutionSpace& space, const BandWork<Real>& work) = 0;
  virtual void add_density(const ExecutionSpace& space, const BandWork<Real>& work, double scale,
                           Real* density) = 0;
};

template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_portable_local(const ExecutionSpace& space,
                                                        const Placement& placement,
                                                        const Options& options);

/// For a CPU. Null if a length has too large a prime factor, if the budget is too small, or if the
/// build has no wide vectors.
template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_packed_local(const ExecutionSpace& space,
                                                      const Placement& placement,
                                                      const Options& options);

/// Null if the kernels cannot transform this grid.
template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_fused_local(const ExecutionSpace& space,
                                                     const Placement& placement,
                                                     const Options& options);

}  // namespace psammos::planewave::detail
