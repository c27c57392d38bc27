#include "scf/fields.hpp"

#include <algorithm>

namespace psammos::scf {

using planewave::Toward;

namespace {

planewave::IndexMap map_within(planewave::PlaneWaves waves, double cutoff, const Index3& lengths) {
  const std::vector<double> energies = waves.kinetic_energies();
  waves.miller.resize(std::ranges::count_if(energies, [&](double e) { return e <= cutoff; }));
  const auto map = [&](int sign) {
    return upload({}, "psammos::scf::map", index_map(waves, lengths, sign));
  };
  return {{}, map(1), std::int64_t{lengths[0]} * lengths[1] * lengths[2], map(-1)};
}

}  // namespace

Sphere::Sphere(const Lattice& cell, double cutoff)
    : host(planewave::make_gamma_sphere(cell, cutoff)),
      shells(find_shells(host)),
      g({}, host, shells) {}

double Sphere::integral(const Field& a, const Field& b) const {
  return volume() * sum_over<1>(
                        size(), KOKKOS_LAMBDA(std::int64_t i, double* sum) {
                          *sum += Waves::product(i, a(i), b(i));
                        })[0];
}

Field add(const Field& a, const Field& b, double scale) {
  Field sum = zeros<Complex>(a.size());
  for_each(a.size(), KOKKOS_LAMBDA(std::int64_t g) { sum(g) = a(g) + scale * b(g); });
  return sum;
}

Field scaled(const Field& field, double scale) {
  return add(zeros<Complex>(field.size()), field, scale);
}

Grid::Grid(const Sphere& sphere, double cutoff, const Index3& lengths)
    : field_size_(sphere.size()),
      lengths_(lengths[0] > 0 ? lengths : planewave::fft_grid_for(sphere.host.cell, cutoff)),
      map_(map_within(sphere.host, cutoff, lengths_)) {
  box_ = zeros<Complex>(std::size_t(lengths_[0]) * lengths_[1] * lengths_[2]);
  const planewave::FftShape shape{{lengths_[2], lengths_[1], lengths_[0]}, 1, {1, int(points())}};
  for (const Toward toward : {Toward::real_space, Toward::reciprocal_space})
    transforms_.emplace_back(shape, toward, box_.data(), box_.data());
}

GridValues Grid::to_real_space(const Field& field) const {
  const auto box = box_;
  planewave::scatter<DoublePrecision>({}, map_, field, box);
  transforms_[int(Toward::real_space)].run({}, box.data(), box.data());
  GridValues values = zeros<double>(points());
  for_each(points(), KOKKOS_LAMBDA(std::int64_t i) { values(i) = box(i).real(); });
  return values;
}

Field Grid::to_field(const GridValues& values) const {
  const auto box = box_;
  for_each(points(), KOKKOS_LAMBDA(std::int64_t i) { box(i) = values(i) / double(box.size()); });
  transforms_[int(Toward::reciprocal_space)].run({}, box.data(), box.data());
  Field field = zeros<Complex>(field_size_);
  planewave::gather<DoublePrecision>({}, map_, box, field);
  return field;
}

}  // namespace psammos::scf
