#pragma once

#include <string>
#include <vector>

namespace psammos::bench {

struct GridSettings {
  std::vector<std::string> recordings;
  /// A shared library with CP2K's grid interface, or empty.
  std::string peer;
  int repeats = 5;
  bool skip_md_step = false;
  bool with_tau = false;
};

void run_grid_benchmark(const GridSettings& settings);

}  // namespace psammos::bench
