#include <numbers>
#include <psammos/augment/radial.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "augment/analytic.hpp"

namespace psammos::test {
namespace {

using namespace augment;

/// Each code's harmonics from its definition in the complex ones, times r^l.
Numbers solid_harmonics(const std::vector<int>& shells, Harmonics harmonics, const Vector3& r) {
  const double theta = std::atan2(std::hypot(r[0], r[1]), r[2]);
  const double phi = std::atan2(r[1], r[0]);
  Numbers values;
  for (const int l : shells) {
    const auto y = [&](int m) {
      const Number positive = std::pow(norm(r), l) * std::sph_legendre(l, std::abs(m), theta) *
                              std::polar(m == 0 ? 1 : std::numbers::sqrt2, std::abs(m) * phi);
      return m >= 0 ? positive : std::pow(-1, m) * std::conj(positive);
    };
    for (int m = -l; m <= l; ++m) {
      if (harmonics == Harmonics::sirius) values.push_back(m < 0 ? y(m).imag() : y(m).real());
      if (harmonics == Harmonics::psammos)
        values.push_back(std::pow(-1, m) * (m < 0 ? y(-m).imag() : y(m).real()));
      if (harmonics == Harmonics::quantum_espresso && m >= 0) values.push_back(y(m).real());
      if (harmonics == Harmonics::quantum_espresso && m > 0) values.push_back(y(m).imag());
    }
  }
  return values;
}

double width_of(int i, int j) { return 1 + 0.05 * (i + 2 * j); }

/// Q_ij(r) is the two solid harmonics times a Gaussian.
planewave::Pseudopotential gaussian_products(const std::vector<int>& shells) {
  planewave::Pseudopotential pseudo;
  pseudo.projector_points = 401;
  for (int i = 0; i < pseudo.projector_points; ++i) pseudo.mesh.r.push_back(0.02 * i);
  pseudo.mesh.dr.assign(pseudo.projector_points, 0.02);
  for (int j = 0; j < int(shells.size()); ++j) {
    pseudo.projectors.push_back({shells[j], {}});
    for (int i = 0; i <= j; ++i) {
      for (int l = std::abs(shells[i] - shells[j]); l <= shells[i] + shells[j]; l += 2) {
        for (const double r : pseudo.mesh.r)
          pseudo.augmentation[{i, j, l}].push_back(std::pow(r, 2 + shells[i] + shells[j]) *
                                                   std::exp(-width_of(i, j) * r * r));
      }
    }
  }
  return pseudo;
}

const std::vector<Vector3> some_g{
    {0, 0, 0}, {0.3, -1.1, 0.7}, {0, 0, -2}, {-1.5, 0.2, 0}, {1, 1, 1}};

}  // namespace

TEST_CASE("Q(G) matches quadrature over space, in each convention", "[augment]") {
  const auto harmonics = Harmonics(GENERATE(0, 1, 2));
  const std::vector<int> shells{1, 0, 3, 2, 1};
  std::vector<int> shell_of;
  for (int s = 0; s < int(shells.size()); ++s)
    shell_of.insert(shell_of.end(), 2 * shells[s] + 1, s);
  const double volume = 70;
  const double step = 0.35;
  const int side = 33;
  Dense expected(pair_index(0, int(shell_of.size())), some_g.size());
  for (int point = 0; point < side * side * side; ++point) {
    const Index3 at{point % side, point / side % side, point / side / side};
    const Vector3 r{step * (at[0] - 16), step * (at[1] - 16), step * (at[2] - 16)};
    const Numbers y = solid_harmonics(shells, harmonics, r);
    Number phases[5];
    for (int g = 0; g < 5; ++g)
      phases[g] = std::polar(std::pow(step, 3) / volume, -dot(some_g[g], r));
    for (int j = 0; j < int(y.size()); ++j) {
      for (int i = 0; i <= j; ++i) {
        const double value =
            y[i] * y[j] * std::exp(-width_of(shell_of[i], shell_of[j]) * dot(r, r));
        for (int g = 0; g < 5; ++g) expected(pair_index(i, j), g) += value * phases[g];
      }
    }
  }
  Numbers lengths;
  for (const Vector3& g : some_g) lengths.push_back(norm(g));
  const planewave::Pseudopotential pseudo = gaussian_products(shells);
  const RadialTables tables(pseudo, 2);
  const PairTable pairs({}, shells_of(pseudo), harmonics);
  const Analytic set(some_g, volume);
  const Dense q = read_q(pairs.pairs(), some_g.size(), [&](Columns<double> result) {
    compute_q({}, pairs, set.g, tables.values({}, lengths), result);
  });
  CHECK(relative_difference(q, expected) < 1e-8);
  CHECK_THAT(error_of([&] { tables.slopes({}, {2.5}); }), ContainsSubstring("larger q_max"));
}

TEST_CASE("the derivative of Q(G) matches finite differences", "[augment][sanitizer]") {
  const std::vector<int> shells{0, 1, 1, 2, 3};
  const double volume = 70;
  const double step = 1e-5;
  const int axis = GENERATE(0, 1, 2);
  const auto q_moved_by = [&](double shift, int along) {
    std::vector<Vector3> moved = some_g;
    for (Vector3& g : moved) g[axis] += shift;
    const Analytic set(moved, volume);
    return set.q(set.species(shells), along);
  };
  const Dense derivative = q_moved_by(0, axis);
  const Dense below = q_moved_by(-step, -1);
  Dense expected = q_moved_by(step, -1);
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    expected.values[i] = (expected.values[i] - below.values[i]) * norm(some_g[i / expected.rows]) *
                         volume / (2 * step);
  }
  CHECK(relative_difference(derivative, expected) < 1e-8);
  for (std::size_t pair = 0; pair < derivative.rows; ++pair) REQUIRE(derivative(pair, 0) == 0.0);
}

TEST_CASE("any range of G gives that part of Q(G)", "[augment]") {
  const Numbers numbers = random_numbers(3 * 150, 1);
  std::vector<Vector3> vectors(150);
  for (std::size_t i = 0; i < numbers.size(); ++i) vectors[i / 3][int(i % 3)] = 3 * numbers[i];
  const Analytic set(vectors, 50);
  const Species species = set.species({0, 0, 1, 1, 2, 2, 3, 3});
  const bool derivative = GENERATE(false, true);
  const Dense whole = set.q(species, derivative ? 1 : -1);
  const std::size_t first = GENERATE(0, 37);
  const std::size_t count = GENERATE(0, 1, 113);
  const Dense part = read_q(whole.rows, count, [&](Columns<double> result) {
    const auto start = std::int64_t(first);
    derivative ? compute_q_derivative({}, species.pairs, set.g, species.values, species.slopes, 1,
                                      result, start)
               : compute_q({}, species.pairs, set.g, species.values, result, start);
  });
  CHECK(std::equal(part.values.begin(), part.values.end(),
                   whole.values.begin() + first * whole.rows));
}

TEST_CASE("Q(G) names a bad argument", "[augment][errors]") {
  const Analytic set(some_g, 50);
  const Species species = set.species({0, 1});
  const auto storage = on_device<double>(Numbers(200));
  const auto error_with = [&](const PairTable& pairs, int rows, int columns, int first) {
    return error_of([&] {
      compute_q({}, pairs, set.g, species.values,
                planewave::matrix_in<double>(storage, rows, columns), first);
    });
  };
  CHECK_THAT(error_with(species.pairs, 9, 2, 0), ContainsSubstring("q has 9 rows"));
  CHECK_THAT(error_with(species.pairs, 10, 3, 0), ContainsSubstring("two columns per G"));
  CHECK_THAT(error_with(species.pairs, 10, 4, 4), ContainsSubstring("only 5 in all"));
  CHECK_THAT(error_with(PairTable({}, {2}), 15, 2, 0), ContainsSubstring("values is 3 x 3 x 5"));
  CHECK_THAT(error_of([] { PairTable({}, {0, 4}); }), ContainsSubstring("shells[1] is 4"));
  CHECK_THAT(error_of([] { Analytic({{NAN, 0, 0}}, 1); }), ContainsSubstring("must be finite"));
  CHECK_THAT(error_of([] { Analytic(some_g, 0); }), ContainsSubstring("volume"));
}

}  // namespace psammos::test
