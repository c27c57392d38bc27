#pragma once

#include "support/json.hpp"

namespace psammos::test {

/// `before` and `after` are shell text, such as a change of folder.
inline Json run_scf(const TemporaryFolder& folder, const std::string& input,
                    const std::string& before = "", const std::string& after = "") {
  const Outcome outcome = folder.run(
      concat(before, " psammos-scf '", input, "' --json ", folder / "out.json", ' ', after));
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  return Json::parse(contents_of(folder / "out.json"));
}

}  // namespace psammos::test
