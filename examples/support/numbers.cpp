#include "support/numbers.hpp"

#include <KokkosBlas1_dot.hpp>
#include <algorithm>
#include <limits>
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

double dot_product(const grid::ConstValues& a, const grid::ConstValues& b) {
  return KokkosBlas::dot(a, b);
}

double trace_of_product(const std::vector<grid::Block>& blocks, const Numbers& a,
                        const Numbers& b) {
  double trace = 0;
  for (const grid::Block& block : blocks) {
    double sum = 0;
    for (auto i = block.offset; i < block.offset + block.size(); ++i) sum += a[i] * b[i];
    trace += block.weight() * sum;
  }
  return trace;
}

grid::Grids upload_grids(const ExecutionSpace& space, const std::vector<Numbers>& grids) {
  grid::Grids views;
  for (const Numbers& grid : grids) views.push_back(upload(space, "psammos::drivers::grid", grid));
  return views;
}

std::vector<Numbers> download_grids(const ExecutionSpace& space, const grid::Grids& grids) {
  std::vector<Numbers> copies;
  copies.reserve(grids.size());
  for (const grid::Values& grid : grids) copies.push_back(download(space, grid));
  return copies;
}

}  // namespace psammos::drivers
