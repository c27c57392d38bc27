#include "stick_layout.hpp"

#include <algorithm>
#include <limits>

namespace psammos::planewave::detail {
namespace {

constexpr int longest_axis = 1 << 14;

/// Points of the grid, and their opposites.
struct Opposites {
  int plane() const { return grid[0] * grid[1]; }
  int of_stick(int stick) const {
    return wrap(-(stick / grid[0]), grid[1]) * grid[0] + wrap(-(stick % grid[0]), grid[0]);
  }
  int of_point(int point) const {
    return wrap(-(point / plane()), grid[2]) * plane() + of_stick(point % plane());
  }

  Index3 grid;
};

/// Which (y, x) hold any G or, with Gamma-only storage, -G.
std::vector<bool> occupied_sticks(const Placement& placement) {
  const Index3& grid = placement.grid;
  const auto [shortest, longest] = std::minmax({grid[0], grid[1], grid[2]});
  require(shortest > 0 && longest <= longest_axis &&
              double(grid[0]) * grid[1] * grid[2] <= std::numeric_limits<int>::max(),
          "grid must have from 1 to ", longest_axis,
          " points along each axis, and fewer than 2^31 in all");
  const Opposites opposites{grid};
  std::vector<bool> taken(std::size_t(opposites.plane()) * grid[2]);
  std::vector<bool> occupied(opposites.plane());
  for (std::size_t row = 0; row < placement.map.size(); ++row) {
    const int point = placement.map[row];
    if (point < 0) continue;
    require(std::size_t(point) < taken.size(), "map[", row, "] is ", point, ", beyond the grid's ",
            taken.size(), " points");
    require(!taken[point], "map[", row, "] repeats an earlier G",
            placement.gamma_only ? " or its opposite" : "");
    for (const int each : {point, placement.gamma_only ? opposites.of_point(point) : point}) {
      taken[each] = true;
      occupied[each % opposites.plane()] = true;
    }
  }
  return occupied;
}

/// The shortest stretch of a circle that holds all occupied x: all but the longest gap.
void find_columns(const std::vector<bool>& occupied, StickLayout& layout) {
  const int length = layout.grid[0];
  std::vector<bool> used(length);
  for (std::size_t stick = 0; stick < occupied.size(); ++stick) {
    if (occupied[stick]) used[stick % length] = true;
  }
  layout.width = length;
  for (int x = 0, gap = 0; x < 2 * length; ++x) {
    gap = used[x % length] ? 0 : std::min(gap + 1, length - 1);
    if (length - gap >= layout.width) continue;
    layout.width = length - gap;
    layout.first_x = (x + 1) % length;
  }
}

/// Numbers the sticks in the order of the planes' rows. With Gamma-only storage the second half
/// of each tile holds the opposites of the first.
std::vector<int> number_sticks(const std::vector<bool>& occupied, StickLayout& layout) {
  const Opposites opposites{layout.grid};
  const int run = layout.gamma_only ? layout.tile / 2 : layout.tile;
  std::vector<int> number(occupied.size(), -1);
  int count = 0;
  for (int y = 0; y < layout.grid[1]; ++y) {
    for (int column = 0; column < layout.width; ++column) {
      const int stick = y * layout.grid[0] + (layout.first_x + column) % layout.grid[0];
      if (occupied[stick] && number[stick] < 0) {
        const int place = count / run * layout.tile + count % run;
        if (layout.gamma_only) number[opposites.of_stick(stick)] = place + run;
        number[stick] = place;
        ++count;
      }
      layout.stick_at.push_back(number[stick]);
    }
  }
  layout.tiles = std::max(1, divide_up(count, run));
  return number;
}

}  // namespace

StickLayout::StickLayout(const Placement& placement, int tile_size)
    : grid(placement.grid), gamma_only(placement.gamma_only), tile(tile_size) {
  const std::vector<bool> occupied = occupied_sticks(placement);
  find_columns(occupied, *this);
  const std::vector<int> number = number_sticks(occupied, *this);

  const Opposites opposites{grid};
  std::vector<std::vector<Wave>> by_tile(tiles);
  for (int row = 0; row < int(placement.map.size()); ++row) {
    const int point = placement.map[row];
    if (point < 0) {
      by_tile[row % tiles].push_back({row, -1, 0, -1, 0});
      continue;
    }
    const int opposite = gamma_only ? opposites.of_point(point) : point;
    const auto line = [&](int of) { return std::int16_t(number[of % opposites.plane()] % tile); };
    const auto z = [&](int of) { return std::int16_t(of / opposites.plane()); };
    by_tile[number[point % opposites.plane()] / tile].push_back(
        {row, line(point), z(point), line(opposite), z(opposite)});
  }
  tile_starts.push_back(0);
  for (const auto& members : by_tile) {
    waves.insert(waves.end(), members.begin(), members.end());
    tile_starts.push_back(int(waves.size()));
  }
}

}  // namespace psammos::planewave::detail
