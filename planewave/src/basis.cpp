#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>
#include <psammos/planewave/basis.hpp>

namespace psammos::planewave {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double most_points = std::numeric_limits<int>::max();

Vector3 wave_vector_of(const Lattice& cell, const Vector3& k, const Index3& miller) {
  Vector3 q = k;
  for (int axis = 0; axis < 3; ++axis) q = add(q, cell.dual(axis), two_pi * miller[axis]);
  return q;
}

/// Calls body(miller, |k + G|^2) for the sphere.
template <class Body>
void for_sphere(const Lattice& cell, double cutoff, const Vector3& k, const Body& body) {
  require(std::isfinite(cutoff) && cutoff > 0, "cutoff must be positive and finite");
  require(norm(k) < 1e3, "k is not finite, or absurdly long");
  Index3 low{};
  Index3 high{};
  double points = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = std::sqrt(2 * cutoff) * norm(cell[axis]) / two_pi;
    points *= 2 * reach + 1;
    require(points < most_points, "cutoff and cell need a grid of more than 2^31 points");
    const double centre = -dot(k, cell[axis]) / two_pi;
    low[axis] = int(std::floor(centre - reach));
    high[axis] = int(std::ceil(centre + reach));
  }
  for (int x = low[0]; x <= high[0]; ++x) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int z = low[2]; z <= high[2]; ++z) {
        const Vector3 q = wave_vector_of(cell, k, {x, y, z});
        if (dot(q, q) <= 2 * cutoff) body(Index3{x, y, z}, dot(q, q));
      }
    }
  }
}

}  // namespace

Vector3 PlaneWaves::wave_vector(std::size_t index) const {
  return wave_vector_of(cell, k, miller[index]);
}

std::vector<double> PlaneWaves::kinetic_energies() const {
  std::vector<double> energies(miller.size());
  for (std::size_t g = 0; g < miller.size(); ++g)
    energies[g] = dot(wave_vector(g), wave_vector(g)) / 2;
  return energies;
}

PlaneWaves make_sphere(const Lattice& cell, double cutoff, const Vector3& k) {
  std::vector<std::pair<double, Index3>> found;
  for_sphere(cell, cutoff, k,
             [&](const Index3& miller, double square) { found.emplace_back(square, miller); });
  std::ranges::stable_sort(found, [](const auto& a, const auto& b) { return a.first < b.first; });
  PlaneWaves waves{cell, k, {}, false};
  for (const auto& entry : found) waves.miller.push_back(entry.second);
  return waves;
}

PlaneWaves make_gamma_sphere(const Lattice& cell, double cutoff) {
  PlaneWaves waves = make_sphere(cell, cutoff);
  std::erase_if(waves.miller,
                [](const Index3& m) { return std::tuple(m[0], m[1], m[2]) < std::tuple(0, 0, 0); });
  waves.gamma_only = true;
  return waves;
}

Index3 fft_grid_for(const Lattice& cell, double cutoff) {
  Index3 grid{};
  for_sphere(cell, cutoff, {}, [&](const Index3& miller, double /*square*/) {
    for (int axis = 0; axis < 3; ++axis) grid[axis] = std::max(grid[axis], 2 * miller[axis] + 1);
  });
  return {fft_size(grid[0]), fft_size(grid[1]), fft_size(grid[2])};
}

Shells find_shells(const PlaneWaves& waves) {
  constexpr double rounding = 1e-12;
  const std::vector<double> energies = waves.kinetic_energies();
  std::vector<int> order(energies.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int i) { return energies[i]; });
  Shells shells{{}, std::vector<int>(order.size())};
  for (const int g : order) {
    const double length = std::sqrt(2 * energies[g]);
    if (shells.lengths.empty() || length > shells.lengths.back() * (1 + rounding))
      shells.lengths.push_back(length);
    shells.shell_of[g] = int(shells.lengths.size()) - 1;
  }
  return shells;
}

std::vector<int> index_map(const PlaneWaves& waves, const Index3& grid, int sign) {
  require(std::min({grid[0], grid[1], grid[2]}) > 0 &&
              double(grid[0]) * grid[1] * grid[2] < most_points,
          "grid must have from 1 to 2^31 points");
  std::vector<int> map(waves.miller.size());
  for (int axis = 2; axis >= 0 && !map.empty(); --axis) {
    const auto along = [&](const Index3& a, const Index3& b) { return a[axis] < b[axis]; };
    const auto [least, most] = std::ranges::minmax_element(waves.miller, along);
    const std::int64_t low = (*least)[axis];
    const std::int64_t high = (*most)[axis];
    const std::int64_t needed = 1 + (waves.gamma_only ? 2 * std::max(high, -low) : high - low);
    require(needed <= grid[axis], "grid[", axis, "] is ", grid[axis], ", but the plane waves need ",
            needed);
    for (std::size_t g = 0; g < map.size(); ++g) {
      map[g] = map[g] * grid[axis] + wrap(sign * waves.miller[g][axis], grid[axis]);
    }
  }
  return map;
}

}  // namespace psammos::planewave
