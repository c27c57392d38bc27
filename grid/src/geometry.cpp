#include "geometry.hpp"

#include <algorithm>

namespace psammos::grid::detail {
namespace {

// In an orthorhombic cell CP2K's rounding makes its spheres more than a step larger than the
// radius. A box needs this much to cut off as little as they do. Elsewhere its spheres are exact.
constexpr double axis_aligned_margin = 0.6;

LevelGeometry describe(const Level& shape, bool skew) {
  LevelGeometry level{shape, Lattice(shape.step), {}, {}, {}, 0, 0};
  level.margin = level.step.is_axis_aligned() ? axis_aligned_margin : 0;
  for (int i = 0; i < 3; ++i) {
    level.fineness[i] = norm(level.step.dual(i));
    level.unit[i] = skew ? 1 : shape.step[i][i];
    for (int j = 0; j < 3; ++j) {
      level.metric[i][j] = dot(shape.step[i], shape.step[j]);
      level.least_radius = std::max(level.least_radius, std::abs(shape.step[i][j]) / 2);
    }
  }
  return level;
}

}  // namespace

Multigrid::Multigrid(const Workshop& space, const std::vector<Level>& shapes)
    : skew(std::ranges::any_of(
          shapes, [](const Level& shape) { return !Lattice(shape.step).is_axis_aligned(); })) {
  for (const Level& shape : shapes) levels.push_back(describe(shape, skew));
  device_levels = upload(space, "psammos::grid::levels", levels);
}

}  // namespace psammos::grid::detail
