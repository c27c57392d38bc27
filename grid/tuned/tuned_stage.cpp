#include "tuned_stage.hpp"

#include <psammos/core/gpu.hpp>

namespace psammos::grid::detail {

std::unique_ptr<GridStage> make_tuned_stage(const ExecutionSpace& space, const Products& products,
                                            std::size_t scratch_bytes) {
  return std::make_unique<tuned::TunedStage<Gpu<>>>(space, products, scratch_bytes);
}

}  // namespace psammos::grid::detail
