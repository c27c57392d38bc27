#include "planewave/emulated_local.hpp"

#include "planewave/tuned/fused_local.hpp"
#include "support/emulated_machine.hpp"

namespace psammos::test {

using namespace planewave;

std::unique_ptr<detail::LocalStage<DoublePrecision>> make_emulated_local(const Placement& placement,
                                                                         const Options& options) {
  return detail::tuned::FusedLocal<EmulatedMachine<64>, DoublePrecision>::make(ExecutionSpace(),
                                                                               placement, options);
}

}  // namespace psammos::test
