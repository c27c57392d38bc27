#include "scf/electrostatics.hpp"

#include <numbers>
#include <psammos/core/neighbours.hpp>

namespace psammos::scf {
namespace {

constexpr double pi = std::numbers::pi;

/// Both of Ewald's sums stop where their Gaussian is exp(-reach^2).
constexpr double reach = 5.8;

void add_short_range(const Structure& structure, const std::vector<double>& charges, double eta,
                     Ewald& ewald) {
  const Lattice& cell = structure.sphere.host.cell;
  const NeighbourSearch search(cell, structure.positions, reach / eta);
  for (int a = 0; a < int(structure.positions.size()); ++a) {
    for (const auto& [b, separation] : search.around(a)) {
      const double r = norm(separation);
      if (a == b && r < 1e-3) continue;
      require(r >= 1e-3, "ATOMIC_POSITIONS: atoms ", a + 1, " and ", b + 1, " coincide");
      const double product = charges[structure.species[a]] * charges[structure.species[b]];
      const double energy = product * std::erfc(eta * r) / r;
      const double push =
          (energy + product * 2 * eta / std::sqrt(pi) * std::exp(-eta * eta * r * r)) / (r * r);
      ewald.energy += energy / 2;
      ewald.forces[a] = add(ewald.forces[a], separation, -push);
      for (int i = 0; i < 3; ++i)
        ewald.stress[i] =
            add(ewald.stress[i], separation, separation[i] * push / (2 * cell.volume()));
    }
  }
}

}  // namespace

Field hartree_potential(const Sphere& sphere, const Field& density) {
  const Waves waves = sphere.waves();
  Field potential = zeros<Complex>(density.size());
  for_each(
      density.size(), KOKKOS_LAMBDA(std::int64_t g) {
        if (g > 0) potential(g) = 4 * pi / dot(waves(g), waves(g)) * density(g);
      });
  return potential;
}

double hartree_energy(const Sphere& sphere, const Field& density) {
  return sphere.integral(density, hartree_potential(sphere, density)) / 2;
}

Matrix3 hartree_stress(const Sphere& sphere, const Field& density) {
  const Waves waves = sphere.waves();
  return sum_of_dyads(
      hartree_energy(sphere, density) / sphere.volume(), density.size(),
      KOKKOS_LAMBDA(std::int64_t g) {
        const double square = g == 0 ? 1 : dot(waves(g), waves(g));
        return Dyad{waves(g),
                    -4 * pi * Waves::product(g, density(g), density(g)) / (square * square)};
      });
}

// The long range is the Hartree energy of Gaussian charges, as narrow as the sphere can hold.
Ewald::Ewald(const Structure& structure, const std::vector<double>& charges, bool with_derivatives)
    : forces(structure.positions.size()) {
  const Sphere& sphere = structure.sphere;
  require(sphere.size() > 1, "ecutrho leaves no G-vectors in this cell");
  const double eta = sphere.shells.lengths.back() / (2 * reach);
  const AtomicSum clouds(structure, [&](int species, double q) {
    const double value = charges[species] * std::exp(-q * q / (8 * eta * eta));
    return planewave::RadialTable::Sample{value, -q / (4 * eta * eta) * value};
  });
  double total = 0;
  for (const int species : structure.species) {
    total += charges[species];
    energy -= eta / std::sqrt(pi) * charges[species] * charges[species];
  }
  const double background = -pi * total * total / (2 * eta * eta * sphere.volume());
  const double long_range = hartree_energy(sphere, clouds.field());
  energy += background + long_range;
  add_short_range(structure, charges, eta, *this);
  if (!with_derivatives) return;
  const Field potential = hartree_potential(sphere, clouds.field());
  forces = add(forces, clouds.forces(potential));
  stress = add(add(stress, hartree_stress(sphere, clouds.field())), clouds.stress(potential));
  // The last two terms each counted the clouds' dilution.
  for (int i = 0; i < 3; ++i) stress[i][i] += (background - 2 * long_range) / sphere.volume();
}

}  // namespace psammos::scf
