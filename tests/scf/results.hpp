// Runs psammos-scf, and compares results in its JSON form.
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

/// `before` is shell text, such as a change of folder.
inline Json run_scf(const TemporaryFolder& folder, const std::string& input,
                    const std::string& before = "") {
  const Outcome outcome =
      folder.run(concat(before, " psammos-scf '", input, "' --json ", folder / "out.json"));
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  return Json::parse(contents_of(folder / "out.json"));
}

}  // namespace psammos::test
