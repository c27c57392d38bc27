// A program that ends its own Kokkos while objects of the C interface are alive.
#include <psammos/psammos.h>

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const double cell[9] = {5, 0, 0, 0, 5, 0, 0, 0, 5};
  const double k[3] = {};
  const int miller[3] = {};
  const int grid[3] = {4, 4, 4};
  psammos_context context;
  psammos_hamiltonian h{};
  Kokkos::initialize(argc, argv);
  const bool made = psammos_initialize(-1) == 0 &&
                    psammos_context_create(nullptr, 0, &context) == 0 &&
                    psammos_hamiltonian_create(context, cell, k, 1, miller, 0, grid, &h) == 0;
  Kokkos::finalize();
  const bool refuses = psammos_hamiltonian_destroy(h) == PSAMMOS_BAD_HANDLE &&
                       psammos_initialize(-1) == PSAMMOS_ERROR;
  return made && refuses ? 0 : 1;
}
