#pragma once

#include "planewave/src/local_stage.hpp"

namespace psammos::test {

/// The fused kernels on an emulated GPU with 64 lanes. They use the lane count only to size teams.
std::unique_ptr<planewave::detail::LocalStage<DoublePrecision>> make_emulated_local(
    const planewave::Placement& placement, const planewave::Options& options);

}  // namespace psammos::test
