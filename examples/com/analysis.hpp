#pragma once

#include "com/selection.hpp"

namespace psammos::com {

/// What one frame gives, on the host.
struct FrameResults {
  std::vector<md_reduce::Centre> centres;
  std::vector<md_reduce::Gyration> gyrations;
  /// With a spring.
  md_reduce::SpringResult spring{};
  md_reduce::RestraintTotals totals{};
  std::vector<Vector3> forces{};
};

class Analysis {
 public:
  Analysis(const Topology& topology, const Selection& selection);

  FrameResults of(const Frame& frame);

 private:
  ExecutionSpace space_;
  md_reduce::Groups groups_;
  std::optional<md_reduce::Restraints> restraints_;
  DeviceArray<double> masses_;
  DeviceArray<Vector3> positions_;
  DeviceArray<Index3> images_;
  DeviceArray<Vector3> forces_;
};

}  // namespace psammos::com
