#include "support/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <psammos/core/error.hpp>
#include <random>

namespace psammos::drivers {

Numbers random_numbers(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  Numbers numbers(count);
  // The standard fixes the engine's output, but not that of its distributions.
  for (double& number : numbers) number = std::ldexp(double(engine() >> 11), -52) - 1;
  return numbers;
}

double largest_difference(const Numbers& a, const Numbers& b, double floor) {
  require(a.size() == b.size(), "arrays of ", a.size(), " and ", b.size(),
          " numbers were compared");
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]) / std::max(floor, std::abs(b[i]));
    if (std::isnan(difference)) return HUGE_VAL;
    largest = std::max(largest, difference);
  }
  return largest;
}

double relative_difference(const Numbers& a, const Numbers& b) {
  double scale = std::numeric_limits<double>::min();
  for (const double value : b) scale = std::max(scale, std::abs(value));
  return largest_difference(a, b, scale);
}

}  // namespace psammos::drivers
