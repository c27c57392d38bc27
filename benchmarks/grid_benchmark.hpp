#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace psammos::bench {

struct GridSettings {
  std::vector<std::string> recordings;
  /// A shared library with CP2K's grid interface, or empty.
  std::string peer;
  bool skip_md_step = false;
  bool with_tau = false;
};

void run_grid_benchmark(const GridSettings& settings, Report& report);
void time_grid_on_ranks(const std::vector<std::string>& recordings, Report& report);

}  // namespace psammos::bench
