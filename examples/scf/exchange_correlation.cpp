#include "scf/exchange_correlation.hpp"

#include <numeric>

namespace psammos::scf {
namespace {

Field derivative(const Waves& waves, const Field& field, int axis) {
  Field result = zeros<Complex>(field.size());
  for_each(
      field.size(),
      KOKKOS_LAMBDA(std::int64_t g) { result(g) = Complex(0, waves(g)[axis]) * field(g); });
  return result;
}

}  // namespace

ExchangeCorrelation exchange_correlation(const Functional& functional, const Sphere& sphere,
                                         const Grid& grid, const Field& density) {
  const std::size_t points = grid.points();
  const std::size_t gradients = functional.has_gradient() ? points : 0;
  const auto gradient = zeros<Vector3>(gradients);
  const GridValues sigma = zeros<double>(gradients);
  for (int axis = 0; axis < 3 && gradients > 0; ++axis) {
    const GridValues slope = grid.to_real_space(derivative(sphere.waves(), density, axis));
    for_each(
        points, KOKKOS_LAMBDA(std::int64_t i) {
          gradient(i)[axis] = slope(i);
          sigma(i) += slope(i) * slope(i);
        });
  }
  const Functional::Values values =
      functional.evaluate(download({}, grid.to_real_space(density)), download({}, sigma));
  const double energy =
      std::reduce(values.energy.begin(), values.energy.end()) * sphere.volume() / double(points);
  Field potential = grid.to_field(upload({}, "psammos::scf::xc", values.by_density));
  if (gradients == 0) return {energy, potential};

  const GridValues by_sigma = upload({}, "psammos::scf::xc", values.by_sigma);
  const GridValues flux = zeros<double>(points);
  for (int axis = 0; axis < 3; ++axis) {
    for_each(
        points, KOKKOS_LAMBDA(std::int64_t i) { flux(i) = 2 * by_sigma(i) * gradient(i)[axis]; });
    potential = add(potential, derivative(sphere.waves(), grid.to_field(flux), axis), -1);
  }
  return {energy, potential,
          sum_of_dyads(
              0, points, KOKKOS_LAMBDA(std::int64_t i) {
                return Dyad{gradient(i), 2 * by_sigma(i) / double(points)};
              })};
}

}  // namespace psammos::scf
