// An atom with one s projector and a Gaussian augmentation charge, in a constant potential.
#include <cstdio>
#include <print>
#include <psammos/augment/augmentation.hpp>

int main(int argc, char** argv) try {
  namespace augment = psammos::augment;
  namespace planewave = psammos::planewave;
  using Complex = planewave::Complex<double>;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const psammos::ExecutionSpace space;

  const psammos::Lattice cell({{{8, 0, 0}, {0, 8, 0}, {0, 0, 8}}});
  const planewave::PlaneWaves waves = planewave::make_sphere(cell, 20);
  const planewave::Shells shells = find_shells(waves);
  const augment::GVectors g(space, waves, shells);

  // (pair of radial projectors, l, shell). RadialTables makes these from a UPF file.
  const double charge = 0.3;
  const auto lengths = psammos::upload(space, "lengths", shells.lengths);
  const Kokkos::View<double***, psammos::MemorySpace> integrals("integrals", 1, 1, lengths.size());
  Kokkos::parallel_for(
      "gaussian", psammos::Range(space, 0, g.shells()),
      KOKKOS_LAMBDA(int s) { integrals(0, 0, s) = charge * std::exp(-lengths(s) * lengths(s)); });
  const augment::Species species{augment::PairTable(space, {0}), integrals};
  augment::Augmentation augmentation(space, g, {species}, {0}, {{1, 2, 3}});

  // V = 2 has only the coefficient at G = 0, which comes first. D is then V times the charge.
  const psammos::DeviceArray<Complex> potential("potential", g.size());
  Kokkos::deep_copy(space, psammos::head(potential, 1), Complex(2));
  const psammos::DeviceArray<double> d("d", augmentation.packed_size());
  augmentation.compute_d(space, potential, d);

  const double result = psammos::download(space, d)[0];
  std::println("D = {:.8f}", result);
  return std::abs(result - 2 * charge) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
