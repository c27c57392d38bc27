#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace psammos::bench {

struct PlanewaveSettings {
  std::vector<std::string> grids{"48",  "54x60x64",    "72",  "75x80x96",    "90x64x125",   "108",
                                 "128", "120x144x150", "180", "160x200x225", "243x180x210", "256"};
  std::vector<std::string> parts{"double", "single", "hamiltonian", "solver"};
  int cells_per_edge = 2;
  bool skip_peers = false;
};

void run_planewave_benchmark(const PlanewaveSettings& settings, Report& report);
void survey_planewave(Report& report);
void time_planewave_on_ranks(Report& report);

}  // namespace psammos::bench
