// The lowest states of an electron in a harmonic well, which lie at 3/2 and 5/2 hartree.
#include <cstdio>
#include <print>
#include <psammos/planewave/eigensolver.hpp>

int main(int argc, char** argv) try {
  namespace planewave = psammos::planewave;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const psammos::ExecutionSpace space;

  const double edge = 10;
  const double cutoff = 12;
  const psammos::Lattice cell({{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}});
  const psammos::Index3 grid = planewave::fft_grid_for(cell, 4 * cutoff);
  planewave::Hamiltonian<> hamiltonian(space, planewave::make_gamma_sphere(cell, cutoff), grid);

  const int n = grid[0];
  const psammos::DeviceArray<double> potential("potential", n * n * n);
  Kokkos::parallel_for(
      "well", psammos::Range(space, 0, n * n * n), KOKKOS_LAMBDA(int i) {
        const psammos::Index3 point{i % n, i / n % n, i / (n * n)};
        for (int axis = 0; axis < 3; ++axis) {
          const double x = edge * (point[axis] / double(n) - 0.5);
          potential(i) += x * x / 2;
        }
      });
  hamiltonian.set_potential(space, potential);

  // Columns of zeros are replaced by random ones.
  const planewave::BandView<double> psi("psi", hamiltonian.size(), 4);
  planewave::Eigensolver<> solver;
  const std::vector<double> energies = solver.solve(space, hamiltonian, psi).eigenvalues;
  for (const double energy : energies) std::println("{:.6f}", energy);
  return std::abs(energies[0] - 1.5) + std::abs(energies[3] - 2.5) < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
