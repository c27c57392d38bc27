#include <cmath>
#include <numbers>
#include <psammos/core/error.hpp>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/monomials.hpp>

namespace psammos {
namespace {

double binomial(int n, int k) { return factorial(n) / (factorial(k) * factorial(n - k)); }

}  // namespace

// The real or imaginary part of (x + iy)^|m|, times a polynomial in z and x^2 + y^2.
std::vector<double> solid_harmonic(int l, int m) {
  const int order = std::abs(m);
  require(order <= l, "solid_harmonic: m = ", m, " does not go with l = ", l);
  const double scale = std::sqrt((2 * l + 1) / (4 * std::numbers::pi) * (m == 0 ? 1 : 2) *
                                 factorial(l + order) * factorial(l - order)) /
                       std::ldexp(factorial(l), order);
  std::vector<double> coefficients(monomials_of(l));
  for (int t = 0; 2 * t <= l - order; ++t) {
    const double radial = scale * std::pow(-0.25, t) * binomial(l, t) * binomial(l - t, order + t);
    for (int u = 0; u <= t; ++u) {
      for (int v = m < 0 ? 1 : 0; v <= order; v += 2) {
        const int y = 2 * u + v;
        const int z = l - order - 2 * t;
        coefficients[monomial_index(l - y - z, y, z) - monomials_up_to(l - 1)] +=
            (v / 2 % 2 == 0 ? radial : -radial) * binomial(t, u) * binomial(order, v);
      }
    }
  }
  return coefficients;
}

}  // namespace psammos
