// Small helpers for the arrays that the drivers make and compare.
#pragma once

#include <cstdint>
#include <vector>

namespace psammos::drivers {

using Numbers = std::vector<double>;

/// Uniform in [-1, 1), and the same on every machine.
Numbers random_numbers(std::size_t count, std::uint64_t seed);

/// The largest |a - b| / max(floor, |b|); infinite if anything is not a number.
double largest_difference(const Numbers& a, const Numbers& b, double floor);

/// The largest difference, over the largest magnitude in b.
double relative_difference(const Numbers& a, const Numbers& b);

}  // namespace psammos::drivers
