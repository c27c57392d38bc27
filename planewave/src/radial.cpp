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

RadialTable bessel_transform(const RadialMesh& mesh, std::span<const double> f, int l,
                             double q_max) {
  require(q_max >= 0 && q_max <= 1e4, "q_max must be from 0 to 10000");
  require(0 <= l && l <= 12, "l must be from 0 to 12");
  const std::vector<double> weights = quadrature_weights(mesh, f.size());
  RadialTable table{std::vector<double>(std::size_t(q_max / RadialTable::step) + 6)};
  for (std::size_t node = 0; node < table.values.size(); ++node) {
    for (std::size_t i = 0; i < f.size(); ++i) {
      table.values[node] +=
          weights[i] * f[i] * spherical_bessel(l, double(node) * RadialTable::step * mesh.r[i]);
    }
  }
  return table;
}

std::vector<ProjectorShell> projector_shells(const Pseudopotential& pseudo, double q_max) {
  std::vector<ProjectorShell> shells;
  for (const RadialFunction& beta : pseudo.projectors) {
    const auto f = sample(pseudo.mesh, pseudo.projector_points,
                          [&](std::size_t i, double r) { return r * beta.values[i]; });
    shells.push_back({beta.l, bessel_transform(pseudo.mesh, f, beta.l, q_max)});
  }
  return shells;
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
  require(range > 0, "range must be positive");
  std::size_t count = std::min<std::size_t>(
      std::upper_bound(mesh.r.begin(), mesh.r.end(), range) - mesh.r.begin() + 1, mesh.r.size());
  count -= 1 - count % 2;
  const auto transform = [&](const auto& f) {
    return bessel_transform(mesh, sample(mesh, count, f), 0, q_max);
  };
  core_ = transform([&](std::size_t i, double r) {
    return pseudo.core_density.empty() ? 0 : four_pi * r * r * pseudo.core_density[i];
  });
  valence_ = transform([&](std::size_t i, double) { return pseudo.valence_density[i]; });
  if (coulomb_) return;
  // The Coulomb tail is taken out as that of a Gaussian charge, whose transform is known.
  short_range_ = transform([&](std::size_t i, double r) {
    return four_pi * r * (r * pseudo.local[i] + charge_ * std::erf(r));
  });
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
