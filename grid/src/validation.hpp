// Checks and limits that the task list shares with its builder.
#pragma once

#include <psammos/grid/task_list.hpp>

namespace psammos::grid::detail {

inline constexpr int max_axis_points = 1 << 14;
inline constexpr std::size_t max_levels = 64;
inline constexpr std::size_t max_tasks = 2'000'000'000;

void check_atoms(const std::vector<Vector3>& positions, const std::vector<int>& kinds,
                 const std::vector<BasisSet>& basis_sets);

}  // namespace psammos::grid::detail
