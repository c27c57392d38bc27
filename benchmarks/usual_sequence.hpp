// The baselines for the local potential. Each adds V psi to h_psi.
#pragma once

#include <psammos/planewave/hamiltonian.hpp>

namespace psammos::bench {

template <class Policy>
using AddLocal = decltype(planewave::HostHooks<Policy>::add_local);

struct LocalProblem {
  planewave::PlaneWaves waves;
  Index3 grid;
  std::vector<double> potential;
};

/// Clear, scatter, 3-D FFT, multiply, 3-D FFT and gather, on `batch` grids at a time, which must
/// divide the number of transforms. At Gamma two bands share a grid.
template <class Policy>
AddLocal<Policy> usual_sequence(const LocalProblem& problem, int batch);

/// The same on VkFFT's zero-padded transforms, or on SpFFT. Empty if this build has neither, or
/// SpFFT would have to work in single precision.
template <class Policy>
AddLocal<Policy> specialist_sequence(const LocalProblem& problem, int batch);

inline constexpr const char* specialist_name = on_gpu ? "VkFFT" : "SpFFT";

}  // namespace psammos::bench
