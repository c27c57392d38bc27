#pragma once

#include <vector>

namespace psammos::bench {

struct AugmentSettings {
  /// Empty for sizes that suit the back end.
  std::vector<double> g_vectors;
  std::vector<int> atoms{2, 8, 24, 64, 512};
  int repeats = 5;
};

void run_augment_benchmark(const AugmentSettings& settings);

}  // namespace psammos::bench
