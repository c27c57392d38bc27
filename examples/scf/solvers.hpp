// One small eigenproblem leaves a GPU waiting for launches, so several k-points are solved at once.
#pragma once

#include <functional>
#include <psammos/planewave/eigensolver.hpp>

namespace psammos::scf {

class Solvers {
 public:
  /// For problems of up to `elements` numbers in all bands, which the ranks of `pool` share.
  Solvers(const Communicator& pool, std::size_t problems, std::int64_t elements);

  using Body = std::function<void(const ExecutionSpace&, planewave::Eigensolver<>&, std::size_t)>;

  /// Calls body(instance, solver, problem) for each problem, perhaps from several threads. All
  /// that follows the work on the default instance, and is done on return.
  void for_each(const Body& body);

 private:
  std::size_t problems_;
  std::vector<ExecutionSpace> instances_;
  std::vector<planewave::Eigensolver<>> solvers_;
};

}  // namespace psammos::scf
