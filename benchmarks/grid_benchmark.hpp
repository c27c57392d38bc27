#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace psammos::grid {
struct Recording;
}

namespace psammos::bench {

struct GridSettings {
  std::vector<std::string> recordings;
  /// A shared library with CP2K's grid interface, or empty.
  std::string peer;
  bool skip_md_step = false;
  bool with_tau = false;
  bool with_operators = false;
};

/// Through CP2K's interface, beside the peer if there is one.
void time_list(const std::string& name, grid::Recording recording, const GridSettings& settings,
               Report& report);

void survey_grid(GridSettings settings, Report& report);
void run_grid_benchmark(const GridSettings& settings, Report& report);
void time_grid_on_ranks(const std::vector<std::string>& recordings, Report& report);

}  // namespace psammos::bench
