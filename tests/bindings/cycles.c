/* A program in which psammos owns Kokkos, and is initialised and finalised again and again. */
#include <math.h>
#include <psammos/psammos.h>
#include <stdio.h>

/* A free electron's energy at k = (0.5, 0, 0) is 1/8. */
static bool cycle_works() {
  const double cell[9] = {5, 0, 0, 0, 5, 0, 0, 0, 5};
  const double k[3] = {0.5, 0, 0};
  const int miller[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  const int grid[3] = {4, 4, 4};
  double psi[6] = {};
  double energy = 0;
  psammos_context context;
  psammos_hamiltonian h;
  return psammos_initialize(-1) == 0 && psammos_context_create(nullptr, 0, &context) == 0 &&
         psammos_hamiltonian_create(context, cell, k, 3, miller, 0, grid, &h) == 0 &&
         psammos_hamiltonian_solve(h, 1, 3, psi, 1e-8, 10, &energy, nullptr) == 0 &&
         fabs(energy - 0.125) < 1e-12 && psammos_finalize() == 0 &&
         psammos_hamiltonian_destroy(h) == PSAMMOS_BAD_HANDLE;
}

int main() {
  for (int cycle = 0; cycle < 3; ++cycle) {
    if (cycle_works()) continue;
    printf("cycle %d: %s\n", cycle, psammos_last_error());
    return 1;
  }
  return 0;
}
