// A spring between two molecules, one of which has left the box and come in on the other side.
#include <cstdio>
#include <print>
#include <psammos/md_reduce/restraints.hpp>

int main(int argc, char** argv) try {
  namespace md = psammos::md_reduce;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const psammos::ExecutionSpace space;

  // The engine's own arrays. Unwrapped, the atoms lie at x = 6, 8, 10 and 12.
  const Kokkos::View<double* [3]> positions("positions", 4);
  const Kokkos::View<double* [3]> forces("forces", 4);
  const Kokkos::View<int* [3]> images("images", 4);
  const Kokkos::View<double*> masses("masses", 4);
  Kokkos::parallel_for(
      "place", psammos::Range(space, 0, 4), KOKKOS_LAMBDA(int atom) {
        positions(atom, 0) = (6 + 2 * atom) % 10;
        images(atom, 0) = (6 + 2 * atom) / 10;
        masses(atom) = 16;
      });
  const psammos::Lattice box({{{10, 0, 0}, {0, 10, 0}, {0, 0, 10}}});

  const md::Groups groups(space, {0, 2, 4}, {}, {.names = {"ligand", "pocket"}});
  md::Restraints restraints(space, groups, {{.a = 0, .b = 1, .stiffness = 10, .length = 3}});

  // Once per step. Nothing waits until the energy is asked for.
  restraints.apply(space, {positions, masses, {md::ImageSign::lammps, images}, box}, forces);

  const double energy = restraints.host_totals(space).energy;
  std::println("E = {:.8f}", energy);
  return std::abs(energy - 10 * (4 - 3) * (4 - 3) / 2.0) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
