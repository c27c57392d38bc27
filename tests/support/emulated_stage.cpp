#include "support/emulated_stage.hpp"

#include "grid/tuned/tuned_stage.hpp"
#include "support/emulated_machine.hpp"

namespace psammos::test {

std::unique_ptr<grid::detail::GridStage> make_emulated_stage(int lanes,
                                                             const grid::detail::Products& products,
                                                             std::size_t scratch_bytes) {
  using grid::detail::tuned::TunedStage;
  const ExecutionSpace space;
  if (lanes == 32)
    return std::make_unique<TunedStage<EmulatedMachine<32>>>(space, products, scratch_bytes);
  return std::make_unique<TunedStage<EmulatedMachine<64>>>(space, products, scratch_bytes);
}

}  // namespace psammos::test
