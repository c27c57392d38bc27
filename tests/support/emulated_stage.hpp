#pragma once

#include "grid/src/grid_stage.hpp"

namespace psammos::test {

/// The tuned grid stage on an emulated GPU with 32 or 64 lanes. Host builds only.
std::unique_ptr<grid::detail::GridStage> make_emulated_stage(int lanes,
                                                             const grid::detail::Products& products,
                                                             std::size_t scratch_bytes);

}  // namespace psammos::test
