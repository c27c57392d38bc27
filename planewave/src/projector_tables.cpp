#include "projector_tables.hpp"

#include <numbers>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/monomials.hpp>

#include "elementwise.hpp"

namespace psammos::planewave::detail {
namespace {

constexpr int max_l = 6;

/// Where one (shell, m) has its numbers.
struct FormSource {
  int l;
  int first_radial;
  int first_harmonic;
};

KOKKOS_FUNCTION double power(double base, int exponent) {
  double result = 1;
  for (int i = 0; i < max_l && i < exponent; ++i) result *= base;
  return result;
}

KOKKOS_FUNCTION Form evaluate(int l, const double* radial, const double* harmonic,
                              const Vector3& q) {
  const double length = norm(q);
  const Vector3 u = add({0, 0, 0}, q, length > 0 ? 1 / length : 0);
  double angular = 0;
  Vector3 slope{0, 0, 0};
  for_monomials_of(l, [&](int i, int j, int k) {
    const double c = *harmonic++;
    angular += c * power(u[0], i) * power(u[1], j) * power(u[2], k);
    slope[0] += c * i * power(u[0], i - 1) * power(u[1], j) * power(u[2], k);
    slope[1] += c * j * power(u[0], i) * power(u[1], j - 1) * power(u[2], k);
    slope[2] += c * k * power(u[0], i) * power(u[1], j) * power(u[2], k - 1);
  });
  const RadialTable::Sample f = RadialTable::interpolate(radial, length);
  // The gradient is only ever used times q, so at q = 0 any finite value will do.
  const double f_over_q = length > 0 ? f.value / length : 0;
  return {f.value * angular,
          add(add({0, 0, 0}, slope, f_over_q), u, (f.slope - l * f_over_q) * angular)};
}

DeviceArray<Form> tabulate(const ExecutionSpace& space,
                           const DeviceArray<const Vector3>& wave_vectors,
                           const DeviceArray<FormSource>& sources,
                           const DeviceArray<double>& numbers) {
  auto forms =
      allocate<Form>(space, "psammos::planewave::forms", wave_vectors.size() * sources.size());
  const auto table = matrix_in<Form>(forms, wave_vectors.size(), sources.size());
  for_each_element(
      space, "psammos::planewave::tabulate_forms", table.rows, table.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t form) {
        const FormSource source = sources(form);
        table(g, form) = evaluate(source.l, &numbers(source.first_radial),
                                  &numbers(source.first_harmonic), wave_vectors(g));
      });
  wait_for(space);
  return forms;
}

}  // namespace

ProjectorTables::ProjectorTables(const ExecutionSpace& space, const PlaneWaves& waves,
                                 const Atoms& input) {
  std::vector<Vector3> vectors(waves.miller.size());
  double longest = 0;
  for (std::size_t g = 0; g < vectors.size(); ++g)
    longest = larger(longest, norm(vectors[g] = waves.wave_vector(g)));

  const double scale = 4 * std::numbers::pi / std::sqrt(waves.cell.volume());
  std::vector<FormSource> sources;
  std::vector<int> momenta;
  std::vector<double> numbers;
  std::vector<int> first_forms{0};
  for (std::size_t s = 0; s < input.shells.size(); ++s) {
    for (const ProjectorShell& shell : input.shells[s]) {
      require(0 <= shell.l && shell.l <= max_l, "atoms.shells[", s, "] has l = ", shell.l,
              ", not from 0 to ", max_l);
      require(shell.form.reaches(longest), "atoms.shells[", s,
              "] has a table that ends before |k + G| = ", longest);
      const int first_radial = int(numbers.size());
      for (const double value : shell.form.values) {
        require(std::isfinite(value), "atoms.shells[", s, "] has a table that is not finite");
        numbers.push_back(scale * value);
      }
      for (int m = -shell.l; m <= shell.l; ++m) {
        sources.push_back({shell.l, first_radial, int(numbers.size())});
        momenta.push_back(shell.l);
        for (const double coefficient : solid_harmonic(shell.l, m)) numbers.push_back(coefficient);
      }
    }
    first_forms.push_back(int(sources.size()));
  }

  require(input.species.size() == input.positions.size(), "atoms.species has ",
          input.species.size(), " entries for ", input.positions.size(), " positions");
  std::vector<AtomEntry> entries;
  std::vector<int> owners;
  std::int64_t couplings = 0;
  for (std::size_t a = 0; a < input.species.size(); ++a) {
    const int species = input.species[a];
    require(species >= 0 && std::size_t(species) < input.shells.size(), "atoms.species[", a,
            "] is ", species, ", outside [0, ", input.shells.size(), ')');
    require(is_finite(input.positions[a]), "atoms.positions[", a, "] is not finite");
    const int count = first_forms[species + 1] - first_forms[species];
    entries.push_back(
        {input.positions[a], first_forms[species], count, int(owners.size()), couplings});
    owners.insert(owners.end(), count, int(a));
    couplings += std::int64_t{count} * count;
  }

  wave_vectors = upload(space, "psammos::planewave::wave_vectors", vectors);
  atoms = upload(space, "psammos::planewave::atoms", entries);
  atom_of_projector = upload(space, "psammos::planewave::projector_atoms", owners);
  angular_momenta = upload(space, "psammos::planewave::angular_momenta", momenta);
  forms = tabulate(space, wave_vectors, upload(space, "psammos::planewave::form_sources", sources),
                   upload(space, "psammos::planewave::form_numbers", numbers));
}

}  // namespace psammos::planewave::detail
