// Compares the drivers' results.
#pragma once

#include <nlohmann/json.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace psammos::test {

using Json = nlohmann::json;

/// The numbers in nested lists.
inline Numbers flattened(const Json& json) {
  if (!json.is_array()) return {json.get<double>()};
  Numbers numbers;
  for (const Json& element : json) {
    for (const double number : flattened(element)) numbers.push_back(number);
  }
  return numbers;
}

inline double distance(const Json& a, const Json& b) {
  const Numbers left = flattened(a);
  const Numbers right = flattened(b);
  REQUIRE(left.size() == right.size());
  double largest = 0;
  for (std::size_t i = 0; i < left.size(); ++i)
    largest = std::max(largest, std::abs(left[i] - right[i]));
  return largest;
}

}  // namespace psammos::test
