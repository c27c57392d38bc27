// Small helpers for the arrays that the drivers make and compare.
#pragma once

#include <psammos/grid/plan.hpp>
#include <vector>

namespace psammos::drivers {

using Numbers = std::vector<double>;

/// Uniform in [-1, 1), and the same on every machine.
Numbers random_numbers(std::size_t count, std::uint64_t seed);

/// The largest |a - b| / max(floor, |b|); infinite if anything is not a number.
double largest_difference(const Numbers& a, const Numbers& b, double floor);

/// The largest difference, over the largest magnitude in b.
double relative_difference(const Numbers& a, const Numbers& b);

double dot_product(const grid::ConstValues& a, const grid::ConstValues& b);

/// The trace of the product of two symmetric matrices that are stored as these blocks.
double trace_of_product(const std::vector<grid::Block>& blocks, const Numbers& a, const Numbers& b);

grid::Grids upload_grids(const ExecutionSpace& space, const std::vector<Numbers>& grids);
std::vector<Numbers> download_grids(const ExecutionSpace& space, const grid::Grids& grids);

}  // namespace psammos::drivers
