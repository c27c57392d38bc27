// The table and the JSON file, both written a frame at a time.
#pragma once

#include <ostream>

#include "com/analysis.hpp"

namespace psammos::com {

void print_frame(const Selection& selection, const Frame& frame, const FrameResults& results);

class JsonReport {
 public:
  JsonReport(std::ostream& out, const Topology& topology, const Selection& selection);

  void add(const Frame& frame, const FrameResults& results);
  void finish();

 private:
  void begin(const FrameResults& results);

  std::ostream& out_;
  const Topology& topology_;
  const Selection& selection_;
  /// Those of the spring's groups.
  std::vector<int> pulled_atoms_;
  bool has_begun_ = false;
};

}  // namespace psammos::com
