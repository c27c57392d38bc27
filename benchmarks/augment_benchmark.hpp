#pragma once

#include <vector>

#include "report.hpp"

namespace psammos::bench {

struct AugmentSettings {
  /// Empty for sizes that suit the back end.
  std::vector<double> g_vectors;
  std::vector<int> atoms{2, 8, 24, 64, 512};
};

void run_augment_benchmark(const AugmentSettings& settings, Report& report);
void time_augment_on_ranks(Report& report);

}  // namespace psammos::bench
