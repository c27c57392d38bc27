// Which parts of a grid the plane waves occupy: sticks along z, in a range of columns along x.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/planewave/local_potential.hpp>

namespace psammos::planewave::detail {

/// A row of a band, and its place in its tile of sticks. `line` is -1 for a row with no place.
struct Wave {
  int row;
  std::int16_t line;
  std::int16_t z;
  /// The place of -G, for Gamma-only storage.
  std::int16_t opposite_line;
  std::int16_t opposite_z;
};

/// Sticks are transformed in tiles. The stick of -G is in the same tile as that of G.
struct StickLayout {
  /// `tile_size` is even. Throws if the map is not valid.
  StickLayout(const Placement& placement, int tile_size);

  int sticks() const { return tiles * tile; }

  Index3 grid;
  bool gamma_only;
  int tile;
  int tiles = 0;
  /// The occupied x are `width` in a row from `first_x` on, wrapping round.
  int first_x = 0;
  int width = 1;
  /// [y][column]: a stick, or -1.
  std::vector<int> stick_at;
  /// Ordered by tile.
  std::vector<Wave> waves;
  std::vector<int> tile_starts;
};

/// The column that holds x, which is occupied if that is below the layout's width.
KOKKOS_FORCEINLINE_FUNCTION int column_of(int x, int first_x, int length) {
  return x - first_x + (x < first_x ? length : 0);
}

}  // namespace psammos::planewave::detail
