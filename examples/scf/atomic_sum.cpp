#include "scf/atomic_sum.hpp"

namespace psammos::scf {
namespace {

using Sample = planewave::RadialTable::Sample;

KOKKOS_FUNCTION Complex phase_at(const Vector3& g, const Vector3& position) {
  const double angle = dot(g, position);
  return {std::cos(angle), -std::sin(angle)};
}

void add_phases(const Waves& waves, const Vector3& position, const Field& factor) {
  for_each(
      factor.size(), KOKKOS_LAMBDA(std::int64_t g) { factor(g) += phase_at(waves(g), position); });
}

void add_species(const Sphere& sphere, const DeviceArray<Sample>& form, const Field& factor,
                 const Field& field) {
  const auto shell_of = sphere.g.shell_of();
  const double volume = sphere.volume();
  for_each(
      field.size(),
      KOKKOS_LAMBDA(std::int64_t g) { field(g) += form(shell_of(g)).value / volume * factor(g); });
}

}  // namespace

Structure::Structure(const Sphere& g_sphere, const Input& input)
    : sphere(g_sphere),
      species(input.species),
      positions(input.positions),
      factors(input.labels.size()) {
  for (Field& factor : factors) factor = zeros<Complex>(sphere.size());
  for (std::size_t a = 0; a < positions.size(); ++a)
    add_phases(sphere.waves(), positions[a], factors[species[a]]);
}

AtomicSum::AtomicSum(const Structure& structure, const Form& form)
    : structure_(structure), field_(zeros<Complex>(structure.sphere.size())) {
  const std::vector<double>& lengths = structure.sphere.shells.lengths;
  for (int s = 0; s < int(structure.factors.size()); ++s) {
    std::vector<Sample> samples(lengths.size());
    for (std::size_t shell = 0; shell < lengths.size(); ++shell)
      samples[shell] = form(s, lengths[shell]);
    forms_.push_back(upload({}, "psammos::scf::form", samples));
    add_species(structure.sphere, forms_.back(), structure.factors[s], field_);
  }
}

Forces AtomicSum::forces(const Field& other) const {
  const Waves waves = structure_.sphere.waves();
  const auto shell_of = structure_.sphere.g.shell_of();
  Forces forces;
  for (std::size_t a = 0; a < structure_.positions.size(); ++a) {
    const Vector3 position = structure_.positions[a];
    const auto form = forms_[structure_.species[a]];
    const auto sums = sum_over<3>(
        other.size(), KOKKOS_LAMBDA(std::int64_t g, double* sum) {
          const double term =
              form(shell_of(g)).value *
              Waves::product(g, other(g), Complex(0, 1) * phase_at(waves(g), position));
          for (int axis = 0; axis < 3; ++axis) sum[axis] += term * waves(g)[axis];
        });
    forces.push_back({sums[0], sums[1], sums[2]});
  }
  return forces;
}

Matrix3 AtomicSum::stress(const Field& other) const {
  const Sphere& sphere = structure_.sphere;
  const Waves waves = sphere.waves();
  const auto shell_of = sphere.g.shell_of();
  const double volume = sphere.volume();
  Matrix3 stress{};
  for (std::size_t s = 0; s < forms_.size(); ++s) {
    const auto form = forms_[s];
    const Field factor = structure_.factors[s];
    const double diagonal = s == 0 ? sphere.integral(field_, other) / volume : 0;
    stress = add(stress, sum_of_dyads(
                             diagonal, other.size(), KOKKOS_LAMBDA(std::int64_t g) {
                               const double slope =
                                   g == 0 ? 0 : form(shell_of(g)).slope / norm(waves(g));
                               return Dyad{waves(g),
                                           slope / volume * Waves::product(g, other(g), factor(g))};
                             }));
  }
  return stress;
}

}  // namespace psammos::scf
