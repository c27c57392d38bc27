#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <psammos/core/error.hpp>
#include <psammos/planewave/radial.hpp>
#include <utility>

namespace psammos::planewave {
namespace {

constexpr double four_pi = 4 * std::numbers::pi;

/// Simpson's weights times dr. An even count ends with a rule of the same order for the last step.
std::vector<double> quadrature_weights(const RadialMesh& mesh, std::size_t count) {
  require(count >= 3 && count <= mesh.r.size() && count <= mesh.dr.size(),
          "f must have from 3 to the mesh's ", mesh.r.size(), " points");
  std::vector<double> weights(count);
  for (std::size_t i = 1; i + 1 < count; i += 2) {
    weights[i - 1] += 1.0 / 3;
    weights[i] += 4.0 / 3;
    weights[i + 1] += 1.0 / 3;
  }
  if (count % 2 == 0) {
    weights[count - 3] -= 1.0 / 12;
    weights[count - 2] += 2.0 / 3;
    weights[count - 1] += 5.0 / 12;
  }
  for (std::size_t i = 0; i < count; ++i) weights[i] *= mesh.dr[i];
  return weights;
}

/// The standard library's takes a hundred times as long.
double spherical_bessel(int l, double x) {
  if (x < 1 + l) {
    // The recurrence below loses its digits here.
    double term = 1;
    for (int i = 1; i <= l; ++i) term *= x / (2 * i + 1);
    double sum = term;
    for (int k = 1; std::abs(term) > 1e-17 * std::abs(sum); ++k)
      sum += term *= -x * x / (2 * k * (2 * (l + k) + 1));
    return sum;
  }
  double value = std::sin(x) / x;
  double lower = l > 0 ? std::cos(x) / x : 0;
  for (int i = 0; i < l; ++i) lower = std::exchange(value, (2 * i + 1) / x * value - lower);
  return value;
}

/// f(i, r) on the first `count` points.
template <class Function>
std::vector<double> sample(const RadialMesh& mesh, std::size_t count, const Function& f) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = f(i, mesh.r[i]);
  return values;
}

/// Up to the first point beyond `range`, and an odd number.
std::size_t points_within(const RadialMesh& mesh, double range) {
  require(range > 0, "range must be positive");
  const std::size_t count = std::min<std::size_t>(
      std::ranges::upper_bound(mesh.r, range) - mesh.r.begin() + 1, mesh.r.size());
  return count - (1 - count % 2);
}

std::vector<ProjectorShell> shells_of(const RadialMesh& mesh,
                                      const std::vector<RadialFunction>& functions,
                                      std::size_t count, double q_max) {
  std::vector<ProjectorShell> shells;
  for (const RadialFunction& function : functions) {
    const auto f =
        sample(mesh, count, [&](std::size_t i, double r) { return r * function.values[i]; });
    shells.push_back({function.l, bessel_transforms(mesh, {f}, function.l, q_max).front()});
  }
  return shells;
}

}  // namespace

RadialTable::Sample RadialTable::at(double q) const {
  require(reaches(q), "q = ", q,
          " lies outside a radial table; make the table with a larger q_max");
  return interpolate(values.data(), q);
}

double integrate(const RadialMesh& mesh, std::span<const double> f) {
  const std::vector<double> weights = quadrature_weights(mesh, f.size());
  return std::inner_product(weights.begin(), weights.end(), f.begin(), 0.0);
}

std::vector<RadialTable> bessel_transforms(const RadialMesh& mesh,
                                           const std::vector<std::vector<double>>& functions, int l,
                                           double q_max) {
  require(q_max >= 0 && q_max <= 1e4, "q_max must be from 0 to 10000");
  require(0 <= l && l <= 12, "l must be from 0 to 12");
  if (functions.empty()) return {};
  const std::vector<double> weights = quadrature_weights(mesh, functions.front().size());
  for (const auto& f : functions) require(f.size() == weights.size(), "functions differ in length");
  const std::size_t nodes = std::size_t(q_max / RadialTable::step) + 6;
  std::vector<RadialTable> tables(functions.size(), {std::vector<double>(nodes)});
  std::vector<double> bessel(nodes);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t node = 0; node < nodes; ++node)
      bessel[node] = spherical_bessel(l, double(node) * RadialTable::step * mesh.r[i]);
    for (std::size_t f = 0; f < functions.size(); ++f) {
      const double factor = weights[i] * functions[f][i];
      for (std::size_t node = 0; node < nodes; ++node)
        tables[f].values[node] += factor * bessel[node];
    }
  }
  return tables;
}

std::vector<ProjectorShell> projector_shells(const Pseudopotential& pseudo, double q_max) {
  return shells_of(pseudo.mesh, pseudo.projectors, pseudo.projector_points, q_max);
}

std::vector<ProjectorShell> orbital_shells(const Pseudopotential& pseudo, double q_max) {
  return shells_of(pseudo.mesh, pseudo.orbitals, points_within(pseudo.mesh, default_radial_range),
                   q_max);
}

std::vector<double> expand_over_m(const Pseudopotential& pseudo,
                                  const std::vector<double>& radial) {
  const auto& shells = pseudo.projectors;
  if (radial.empty()) return {};
  require(radial.size() == shells.size() * shells.size(),
          "radial must be a square matrix over the ", shells.size(), " projectors");
  std::vector<double> matrix;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    for (int m = -shells[i].l; m <= shells[i].l; ++m) {
      for (std::size_t j = 0; j < shells.size(); ++j) {
        for (int n = -shells[j].l; n <= shells[j].l; ++n) {
          matrix.push_back(shells[i].l == shells[j].l && m == n ? radial[i * shells.size() + j]
                                                                : 0);
        }
      }
    }
  }
  return matrix;
}

std::vector<double> augmentation_charges(const Pseudopotential& pseudo) {
  const std::size_t count = pseudo.projectors.size();
  std::vector<double> charges(pseudo.q.size());
  for (const auto& [key, function] : pseudo.augmentation) {
    const auto [i, j, l] = key;
    if (l > 0) continue;
    charges[i * count + j] = charges[j * count + i] =
        integrate(pseudo.mesh, std::span(function).first(pseudo.projector_points));
  }
  return charges;
}

FormFactors::FormFactors(const Pseudopotential& pseudo, double q_max, double range)
    : charge_(pseudo.valence), coulomb_(pseudo.coulomb) {
  const RadialMesh& mesh = pseudo.mesh;
  const std::size_t count = points_within(mesh, range);
  const auto core = sample(mesh, count, [&](std::size_t i, double r) {
    return pseudo.core_density.empty() ? 0 : four_pi * r * r * pseudo.core_density[i];
  });
  const auto valence =
      sample(mesh, count, [&](std::size_t i, double) { return pseudo.valence_density[i]; });
  // The Coulomb tail is taken out as that of a Gaussian charge, whose transform is known.
  const auto short_range = sample(mesh, count, [&](std::size_t i, double r) {
    return coulomb_ ? 0 : four_pi * r * (r * pseudo.local[i] + charge_ * std::erf(r));
  });
  const std::vector<RadialTable> tables =
      bessel_transforms(mesh, {core, valence, short_range}, 0, q_max);
  core_ = tables[0];
  valence_ = tables[1];
  short_range_ = tables[2];
  if (coulomb_) return;
  local_at_zero_ = integrate(mesh, sample(mesh, count, [&](std::size_t i, double r) {
                               return four_pi * r * (r * pseudo.local[i] + charge_);
                             }));
}

RadialTable::Sample FormFactors::local_potential(double q) const {
  if (q == 0) return {local_at_zero_, 0};
  const double tail = -four_pi * charge_ / (q * q);
  if (coulomb_) return {tail, -2 * tail / q};
  const RadialTable::Sample near = short_range_.at(q);
  const double screened = tail * std::exp(-q * q / 4);
  return {near.value + screened, near.slope - screened * (2 / q + q / 2)};
}

}  // namespace psammos::planewave
