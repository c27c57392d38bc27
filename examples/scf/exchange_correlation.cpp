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
                                         const Grid& grid, const Field& density,
                                         const Communicator& ranks) {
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
  // The functional costs more than all the transforms, so each rank takes a share of the points.
  const Share own = ranks.share_of(std::int64_t(points));
  const auto own_part = [&](const GridValues& whole) {
    return whole.size() == 0 ? whole : GridValues(whole.data() + own.first, own.count);
  };
  const auto gathered = [&](const std::vector<double>& part) {
    auto whole = allocate<double>({}, "psammos::scf::xc", points);
    GridValues place = own_part(whole);
    upload({}, "psammos::scf::xc", part, place);
    ranks.gather({}, whole.data(), ranks.even_starts(std::int64_t(points)));
    return whole;
  };
  const GridValues on_grid = grid.to_real_space(density);
  const Functional::Values values =
      functional.evaluate(download({}, own_part(on_grid)), download({}, own_part(sigma)));
  double energy =
      std::reduce(values.energy.begin(), values.energy.end()) * sphere.volume() / double(points);
  ranks.sum({&energy, 1});
  Field potential = grid.to_field(gathered(values.by_density));
  if (gradients == 0) return {energy, potential};

  const GridValues by_sigma = gathered(values.by_sigma);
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
