// For programs and interfaces that start Kokkos on their users' behalf.
#pragma once

#include <psammos/core/communicator.hpp>

namespace psammos {

/// What is left as it is, Kokkos chooses.
struct Resources {
  int device = -1;
  int threads = 0;
};

/// One GPU per rank of a node, in turn, and an even share of its cores. A choice that the user has
/// made by KOKKOS_DEVICE_ID, KOKKOS_NUM_THREADS or OMP_NUM_THREADS stands.
Resources resources_of(const Communicator& ranks);

/// Without Kokkos's advice on thread binding. The caller ends it.
void start_kokkos(const Resources& resources = {});

}  // namespace psammos
