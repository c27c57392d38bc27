// The lowest solutions of H psi = e S psi, by the block Davidson method.
#pragma once

#include <limits>
#include <psammos/core/communicator.hpp>
#include <psammos/planewave/hamiltonian.hpp>

namespace psammos::planewave {

struct SolverOptions {
  /// For the norm of H psi - e S psi. The error of an eigenvalue is about its square.
  double tolerance = 1e-6;
  int max_iterations = 200;
  /// The search space restarts when it would pass this many vectors per band. At least 2.
  int depth = 4;
  /// Bands from this one on, such as the empty ones, need only meet the looser of the two.
  int first_loose_band = std::numeric_limits<int>::max();
  double loose_tolerance = 0;
  /// A band that has converged can still mix with others. If false, it is checked again only if its
  /// eigenvalue moves, so its residual may end above the one reported. For early SCF steps.
  bool recheck_all = true;

  double tolerance_of(int band) const {
    return band < first_loose_band ? tolerance : larger(tolerance, loose_tolerance);
  }
};

enum class Stop {
  converged,
  iteration_limit,
  /// The bands that are left cannot reach the tolerance in this precision.
  precision_limit,
};

struct Solution {
  Stop stop = Stop::converged;
  // By band, with the eigenvalues rising.
  std::vector<double> eigenvalues;
  std::vector<double> residuals;
  std::vector<bool> converged;

  int iterations = 0;
  /// How many vectors H was applied to, and how long that took.
  std::int64_t applications = 0;
  double application_seconds = 0;
};

namespace detail {
template <class Real>
struct SolverWorkspace;
}

/// Keeps its workspace, so one of these serves all k-points and iterations without allocating.
/// Calls must not overlap.
template <class Policy = DoublePrecision>
class Eigensolver {
 public:
  /// With several ranks, each has the same Hamiltonian and any run of the bands, in rank order.
  explicit Eigensolver(const Communicator& band_ranks = {});

  /// Starts from the columns of `psi`; those that are zero or dependent are replaced by random
  /// ones. However it stops, `psi` ends S-orthonormal. The result covers the bands of all ranks.
  /// Blocks.
  Solution solve(const ExecutionSpace& space, Hamiltonian<Policy>& hamiltonian, Bands<Policy> psi,
                 const SolverOptions& options = {});

 private:
  using Storage = Policy::Storage;

  Communicator ranks_;
  std::shared_ptr<detail::SolverWorkspace<Storage>> workspace_;
};

/// For a single problem on one rank.
template <class Policy>
Solution solve(const ExecutionSpace& space, Hamiltonian<Policy>& hamiltonian, Bands<Policy> psi,
               const SolverOptions& options = {}) {
  return Eigensolver<Policy>().solve(space, hamiltonian, psi, options);
}

/// Does the early iterations with `draft`, the same operator in single precision. The counts in
/// the result include them.
Solution solve(const ExecutionSpace& space, Hamiltonian<DoublePrecision>& hamiltonian,
               Hamiltonian<SinglePrecision>& draft, Bands<DoublePrecision> psi,
               const SolverOptions& options = {});

}  // namespace psammos::planewave
