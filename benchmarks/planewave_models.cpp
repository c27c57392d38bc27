#include "planewave_models.hpp"

#include <numbers>

namespace psammos::bench {

using namespace planewave;
using drivers::Numbers;
using std::numbers::pi;

Model model_for(const Index3& grid) {
  const Lattice cell({{{grid[0] - 1.0, 0, 0}, {0, grid[1] - 1.0, 0}, {0, 0, grid[2] - 1.0}}});
  const std::size_t points = std::size_t(grid[0]) * grid[1] * grid[2];
  const int bands = !on_gpu ? 4 : points > 4'000'000 ? 32 : 128;
  return {{make_sphere(cell, pi * pi / 8 * 0.999), grid, drivers::random_numbers(points, 1)},
          bands};
}

Model silicon(int cells, bool gamma_only) {
  const double edge = 10.26 * cells;
  const double cutoff = 15;
  const Lattice cell({{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}});
  const double k = 2 * pi / edge / 4;
  Model model{{gamma_only ? make_gamma_sphere(cell, cutoff) : make_sphere(cell, cutoff, {k, k, k}),
               fft_grid_for(cell, 4 * cutoff),
               {}},
              16 * cells * cells * cells};
  const int n = model.grid[0];
  for (int point = 0; point < n * n * n; ++point) {
    const Index3 at{point % n, point / n % n, point / n / n};
    const double turn = 2 * pi * cells / n;
    model.potential.push_back(
        -0.3 * (std::cos(turn * at[0]) * std::cos(turn * at[1]) * std::cos(turn * at[2]) +
                std::sin(turn * at[0]) * std::sin(turn * at[1]) * std::sin(turn * at[2])));
  }
  auto& shells = model.atoms.shells.emplace_back();
  for (int shell = 0; shell < 6; ++shell) {
    ProjectorShell& added = shells.emplace_back(ProjectorShell{shell / 2, {Numbers(600)}});
    for (int node = 0; node < 600; ++node) {
      const double q = node * RadialTable::step;
      added.form.values[node] =
          0.3 * std::pow(q / 2, added.l) * std::exp(-q * q / (4 + 4 * (shell % 2)));
    }
  }
  const Numbers noise = drivers::random_numbers(std::size_t{24} * cells * cells * cells, 2);
  for (int atom = 0; atom < 8 * cells * cells * cells; ++atom) {
    const Index3 home{atom / 8 % cells, atom / 8 / cells % cells, atom / 8 / cells / cells};
    Vector3& position = model.atoms.positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const double site = (atom % 4 == 3 || atom % 4 == axis ? 0 : 0.5) + (atom % 8 < 4 ? 0 : 0.25);
      position[axis] = 10.26 * (home[axis] + site) + 0.05 * noise[3 * atom + axis];
    }
    model.atoms.species.push_back(0);
    for (int i = 0; i < 18 * 18; ++i) model.d.push_back(i % 19 != 0 ? 0 : i < 19 * 8 ? 2 : -1);
  }
  return model;
}

}  // namespace psammos::bench
