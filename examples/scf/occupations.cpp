#include "scf/occupations.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace psammos::scf {
namespace {

struct Filling {
  double fraction;
  double minus_entropy;
};

/// x is (Fermi level - eigenvalue) / width.
Filling filling(Smearing smearing, double x) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  if (smearing == Smearing::fermi_dirac) {
    const double tail = std::exp(-std::abs(x));
    return {(x > 0 ? 1 : tail) / (1 + tail), -std::log1p(tail) - std::abs(x) * tail / (1 + tail)};
  }
  if (smearing == Smearing::cold) x -= 1 / sqrt2;
  const double step = std::erfc(-x) / 2;
  const double bell = inv_sqrtpi * std::exp(-x * x);
  if (smearing == Smearing::cold) return {step + bell / sqrt2, x * bell / sqrt2};
  if (smearing == Smearing::methfessel_paxton)
    return {step + x * bell / 2, (2 * x * x - 1) * bell / 4};
  return {step, -bell / 2};
}

/// The root that is nearest to `start`.
template <class Function>
double root_near(const Function& excess, double start, double step) {
  const double sign = excess(start) > 0 ? 1 : -1;
  double near = start;
  double far = start;
  for (; sign * excess(far) > 1e-12; step *= 1.5) near = std::exchange(far, far - sign * step);
  for (int halving = 0; halving < 70; ++halving) {
    const double middle = (near + far) / 2;
    (sign * excess(middle) > 0 ? near : far) = middle;
  }
  return far;
}

double find_fermi_level(const Input& input, double electrons, const BandTable& eigenvalues) {
  const auto excess_with = [&](Smearing smearing) {
    return [&, smearing](double level) {
      double count = 0;
      for (std::size_t k = 0; k < eigenvalues.size(); ++k) {
        for (const double e : eigenvalues[k])
          count += input.k_points[k].weight *
                   filling(smearing, (level - e) / input.smearing_width).fraction;
      }
      return count / electrons - 1;
    };
  };
  // The smearings that overshoot can have several roots; the right one is beside the Gaussian's.
  const double guess = root_near(excess_with(Smearing::gaussian), eigenvalues[0][0], 0.1);
  return root_near(excess_with(input.smearing), guess, input.smearing_width / 100);
}

}  // namespace

Occupations occupy(const Input& input, double electrons, const BandTable& eigenvalues) {
  const bool fixed = input.smearing == Smearing::none;
  Occupations result{eigenvalues,
                     fixed ? -HUGE_VAL : find_fermi_level(input, electrons, eigenvalues)};
  for (std::size_t k = 0; k < eigenvalues.size(); ++k) {
    for (std::size_t band = 0; band < eigenvalues[k].size(); ++band) {
      const double e = eigenvalues[k][band];
      const Filling each =
          fixed ? Filling{2.0 * double(band) + 1 < electrons ? 1.0 : 0.0, 0}
                : filling(input.smearing, (result.fermi_level - e) / input.smearing_width);
      if (fixed && each.fraction > 0) result.fermi_level = std::max(result.fermi_level, e);
      result.fractions[k][band] = each.fraction;
      result.band_energy += input.k_points[k].weight * each.fraction * e;
      result.minus_ts += input.k_points[k].weight * input.smearing_width * each.minus_entropy;
    }
  }
  return result;
}

}  // namespace psammos::scf
