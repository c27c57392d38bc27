// The caller's matrices and grids.
#pragma once

#include <psammos/core/error.hpp>
#include <psammos/grid/plan.hpp>

namespace psammos::grid::detail {

template <class View>
void check_grid_sizes(const GridSet<View>& grids, const std::vector<Level>& levels,
                      const char* name) {
  require(grids.size() == levels.size(), name, " has ", grids.size(), " Views for ", levels.size(),
          " levels");
  for (std::size_t l = 0; l < levels.size(); ++l) {
    require_size(grids[l].size(), levels[l].local_size(), name, '[', l, ']');
  }
}

inline Values make_matrix(const ExecutionSpace& space, std::int64_t size) {
  return Values(Kokkos::view_alloc(space, std::string("psammos::grid::matrix")), size);
}

inline Grids make_grids(const ExecutionSpace& space, const std::vector<Level>& levels) {
  Grids grids;
  for (const Level& level : levels) {
    grids.emplace_back(Kokkos::view_alloc(space, std::string("psammos::grid::grid")),
                       level.local_size());
  }
  return grids;
}

}  // namespace psammos::grid::detail
