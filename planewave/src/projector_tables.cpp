#include "projector_tables.hpp"

#include <algorithm>
#include <numbers>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/unroll.hpp>

#include <psammos/planewave/elementwise.hpp>

namespace psammos::planewave::detail {
namespace {

constexpr int max_l = 6;

/// Where one (shell, m) has its numbers.
struct FormSource {
  int l;
  int m;
  int first_radial;
};

KOKKOS_FUNCTION Form evaluate(const FormSource& source, const double* radial, const Vector3& q) {
  const double length = norm(q);
  // The gradient is only ever used times q, so at q = 0 any finite value will do.
  const double inverse = length > 0 ? 1 / length : 0;
  const double u[3] = {q[0] * inverse, q[1] * inverse, q[2] * inverse};
  const RadialTable::Sample f = RadialTable::interpolate(radial, length);
  Form form{};
  if (length == 0 && source.l > 0) return form;
  with_fixed<0, max_l>(source.l, [&](auto l) {
    for (int axis = 0; axis < 3; ++axis) {
      Sloped<double> harmonics[2 * decltype(l){} + 1];
      sloped_harmonics_of(l, u, axis, harmonics);
      const Sloped<double> angular = harmonics[source.l + source.m];
      form.value = f.value * angular.value;
      form.gradient[axis] = f.slope * u[axis] * angular.value + f.value * inverse * angular.slope;
    }
  });
  return form;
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
        table(g, form) = evaluate(source, &numbers(source.first_radial), wave_vectors(g));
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
    // A species that no atom has costs nothing, and need not be valid.
    const bool is_used = std::ranges::contains(input.species, int(s));
    for (const ProjectorShell& shell : input.shells[s]) {
      if (!is_used) break;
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
        sources.push_back({shell.l, m, first_radial});
        momenta.push_back(shell.l);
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
