// The cases tagged [.ranks] run under mpirun, and compare each rank's part with a serial result.
// They use CHECK alone, since a rank that left a case early would hang the others.
#pragma once

#include <psammos/core/communicator.hpp>

#include "support/checks.hpp"

namespace psammos::test {

/// Starts MPI on first use, so that the other tests do without.
inline Communicator world() {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    MPI_Init(nullptr, nullptr);
    Kokkos::push_finalize_hook([] { MPI_Finalize(); });
  }
  return MPI_COMM_WORLD;
}

template <class T>
std::vector<T> part_of(const std::vector<T>& whole, const Share& share) {
  return {whole.begin() + share.first, whole.begin() + share.end()};
}

}  // namespace psammos::test
