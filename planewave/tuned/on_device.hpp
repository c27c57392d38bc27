// The fused local potential on the real machine. Each width is compiled in a file of its own,
// since they take long.
#pragma once

#include <psammos/core/gpu.hpp>

#include "fused_local.hpp"

namespace psammos::planewave::detail {

template <class Policy>
std::unique_ptr<LocalStage<Policy>> make_fused_local(const ExecutionSpace& space,
                                                     const Placement& placement,
                                                     const Options& options) {
  return tuned::FusedLocal<Gpu<>, Policy>::make(space, placement, options);
}

}  // namespace psammos::planewave::detail
