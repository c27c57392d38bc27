#include "planewave/model.hpp"

#include <algorithm>
#include <map>
#include <numbers>

namespace psammos::test {
namespace {

using namespace planewave;
using std::numbers::pi;

/// A cubic is all that a table holds exactly.
double form_of(int l, std::size_t shell, double q) {
  return (l == 0 ? 0.5 : 0) + q * (0.3 - q * (0.2 + 0.02 * double(shell) - 0.04 * q));
}

double real_harmonic(int l, int m, const Vector3& q) {
  const double theta = norm(q) > 0 ? std::acos(q[2] / norm(q)) : 0;
  const double phi = std::atan2(q[1], q[0]);
  const double around =
      m == 0 ? 1 : std::numbers::sqrt2 * (m < 0 ? std::sin(-m * phi) : std::cos(m * phi));
  return std::sph_legendre(l, std::abs(m), theta) * (m % 2 == 0 ? 1 : -1) * around;
}

std::size_t count_of(const std::vector<ProjectorShell>& shells) {
  std::size_t count = 0;
  for (const ProjectorShell& shell : shells) count += 2 * shell.l + 1;
  return count;
}

Numbers random_couplings(const Atoms& atoms, double scale, std::uint64_t seed) {
  Numbers all;
  for (const int species : atoms.species) {
    const std::size_t n = count_of(atoms.shells[species]);
    const Numbers r = random_numbers(n * n, ++seed);
    for (std::size_t i = 0; i < n * n; ++i) all.push_back(scale * (r[i] + r[i % n * n + i / n]));
  }
  return all;
}

Dense nonlocal_part(const Model& model, const Numbers& couplings) {
  const Dense beta = model.projectors();
  Dense middle(beta.columns, beta.columns);
  for (std::size_t atom = 0, first = 0, next = 0; next < couplings.size(); ++atom) {
    const std::size_t n = count_of(model.atoms.shells[model.atoms.species[atom]]);
    for (std::size_t i = 0; i < n * n; ++i)
      middle(first + i % n, first + i / n) = couplings[next++];
    first += n;
  }
  return beta * middle * adjoint(beta);
}

/// Turns the columns so that element (p, q) of a Hermitian matrix vanishes.
void rotate(Dense& a, std::size_t p, std::size_t q) {
  if (std::abs(a(p, q)) < 1e-18) return;
  const Number phase = a(p, q) / std::abs(a(p, q));
  const double angle = std::atan(2 * std::abs(a(p, q)) / (a(p, p) - a(q, q)).real()) / 2;
  const double c = std::cos(angle);
  const Number s = std::sin(angle) * phase;
  for (std::size_t i = 0; i < a.rows; ++i) {
    std::tie(a(i, p), a(i, q)) =
        std::pair(c * a(i, p) + std::conj(s) * a(i, q), c * a(i, q) - s * a(i, p));
  }
  for (std::size_t i = 0; i < a.rows; ++i) {
    std::tie(a(p, i), a(q, i)) =
        std::pair(c * a(p, i) + s * a(q, i), c * a(q, i) - std::conj(s) * a(p, i));
  }
}

}  // namespace

Dense operator*(const Dense& a, const Dense& b) {
  Dense product(a.rows, b.columns);
  for (std::size_t j = 0; j < b.columns; ++j) {
    for (std::size_t k = 0; k < a.columns; ++k) {
      for (std::size_t i = 0; i < a.rows; ++i) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

Dense adjoint(const Dense& matrix) {
  Dense result(matrix.columns, matrix.rows);
  for (std::size_t i = 0; i < result.values.size(); ++i)
    result.values[i] = std::conj(matrix(i / result.rows, i % result.rows));
  return result;
}

Dense identity(std::size_t size) {
  Dense matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix(i, i) = 1;
  return matrix;
}

Dense random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  Dense matrix(rows, columns);
  const Numbers r = random_numbers(2 * rows * columns, seed);
  for (std::size_t i = 0; i < rows * columns; ++i) matrix.values[i] = {r[2 * i], r[2 * i + 1]};
  return matrix;
}

double relative_difference(const Dense& a, const Dense& b) {
  const auto numbers = [](const Dense& matrix) {
    const auto* first = reinterpret_cast<const double*>(matrix.values.data());
    return Numbers(first, first + 2 * matrix.values.size());
  };
  return relative_difference(numbers(a), numbers(b));
}

Numbers eigenvalues_of(Dense h, Dense s) {
  const std::size_t n = h.rows;
  // Gram-Schmidt in the metric s, done on both matrices.
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t j = k + 1; j < n; ++j) {
      const Number factor = s(k, j) / s(k, k);
      for (Dense* m : {&h, &s}) {
        for (std::size_t i = 0; i < n; ++i) (*m)(i, j) -= factor * (*m)(i, k);
        for (std::size_t i = 0; i < n; ++i) (*m)(j, i) -= std::conj(factor) * (*m)(k, i);
      }
    }
  }
  for (std::size_t i = 0; i < n * n; ++i)
    h.values[i] /= std::sqrt(s(i % n, i % n).real() * s(i / n, i / n).real());
  for (int sweep = 0; sweep < 12; ++sweep) {
    for (std::size_t p = 0; p < n; ++p) {
      for (std::size_t q = p + 1; q < n; ++q) rotate(h, p, q);
    }
  }
  Numbers eigenvalues(n);
  for (std::size_t i = 0; i < n; ++i) eigenvalues[i] = h(i, i).real();
  std::ranges::sort(eigenvalues);
  return eigenvalues;
}

Model::Model(Kind kind, bool ultrasoft, double cutoff) {
  const Lattice cell({{{7, 0.3, 0}, {-1.5, 8, 0.4}, {1, 0.8, 9}}});
  waves =
      kind == Kind::gamma_only
          ? make_gamma_sphere(cell, cutoff)
          : make_sphere(cell, cutoff, kind == Kind::k_point ? Vector3{0.2, -0.1, 0.33} : Vector3{});
  grid = fft_grid_for(cell, 4 * cutoff);
  potential = random_numbers(std::size_t(grid[0]) * grid[1] * grid[2], 5);
  for (const std::vector<int>& momenta :
       {std::vector{0, 0, 1, 3}, std::vector<int>{}, std::vector{2, 1}}) {
    auto& shells = atoms.shells.emplace_back();
    for (const int l : momenta) {
      Numbers table(500);
      for (std::size_t node = 0; node < table.size(); ++node)
        table[node] = form_of(l, shells.size(), double(node) * RadialTable::step);
      shells.push_back({l, {table}});
    }
  }
  atoms.species = {0, 2, 1, 0, 2};
  const Numbers r = random_numbers(15, 6);
  for (std::size_t i = 0; i < r.size(); i += 3)
    atoms.positions.push_back({9 * r[i], 9 * r[i + 1], 9 * r[i + 2]});
  d = random_couplings(atoms, 2, 10);
  if (ultrasoft) q = random_couplings(atoms, 0.2, 20);
}

Dense Model::random_bands(std::size_t count) const {
  Dense bands = random_matrix(waves.miller.size(), count, 7);
  for (std::size_t band = 0; waves.gamma_only && band < count; ++band) bands(0, band).imag(0);
  return bands;
}

Dense Model::projectors() const {
  Dense beta(waves.miller.size(), 0);
  for (std::size_t atom = 0; atom < atoms.species.size(); ++atom) {
    const auto& shells = atoms.shells[atoms.species[atom]];
    for (std::size_t shell = 0; shell < shells.size(); ++shell) {
      for (int l = shells[shell].l, m = -l; m <= l; ++m, ++beta.columns) {
        for (std::size_t g = 0; g < beta.rows; ++g) {
          const Vector3 wave = waves.wave_vector(g);
          beta.values.push_back(4 * pi / std::sqrt(waves.cell.volume()) *
                                form_of(l, shell, norm(wave)) * real_harmonic(l, m, wave) *
                                std::polar(1.0, -l * pi / 2 - dot(wave, atoms.positions[atom])));
        }
      }
    }
  }
  return beta;
}

Dense Model::h() const {
  std::map<std::tuple<int, int, int>, Number> components;
  const auto component = [&](const Index3& a, const Index3& b) {
    const auto [entry, is_new] = components.try_emplace({a[0] - b[0], a[1] - b[1], a[2] - b[2]});
    for (int point = 0; is_new && point < int(potential.size()); ++point) {
      const Index3 at{point % grid[0], point / grid[0] % grid[1], point / grid[0] / grid[1]};
      double turns = 0;
      for (int axis = 0; axis < 3; ++axis)
        turns += double(at[axis] * (a[axis] - b[axis])) / grid[axis];
      entry->second +=
          potential[point] / double(potential.size()) * std::polar(1.0, -2 * pi * turns);
    }
    return entry->second;
  };
  Dense matrix = nonlocal_part(*this, d);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    matrix(i, i) += dot(waves.wave_vector(i), waves.wave_vector(i)) / 2;
    for (std::size_t j = 0; j < matrix.rows; ++j)
      matrix(i, j) += component(waves.miller[i], waves.miller[j]);
  }
  return matrix;
}

Dense Model::s() const {
  Dense matrix = nonlocal_part(*this, q);
  for (std::size_t i = 0; i < matrix.rows; ++i) matrix(i, i) += 1;
  return matrix;
}

Dense unfold(const Dense& bands, const PlaneWaves& half, const PlaneWaves& whole) {
  Dense result(whole.miller.size(), bands.columns);
  for (std::size_t g = 0; g < result.rows; ++g) {
    for (std::size_t source = 0; source < bands.rows; ++source) {
      const bool same = norm(add(whole.wave_vector(g), half.wave_vector(source), -1)) < 1e-9;
      if (!same && norm(add(whole.wave_vector(g), half.wave_vector(source))) > 1e-9) continue;
      for (std::size_t band = 0; band < bands.columns; ++band)
        result(g, band) = same ? bands(source, band) : std::conj(bands(source, band));
    }
  }
  return result;
}

}  // namespace psammos::test
