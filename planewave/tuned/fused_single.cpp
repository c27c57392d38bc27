#include "on_device.hpp"

namespace psammos::planewave::detail {

template std::unique_ptr<LocalStage<SinglePrecision>> make_fused_local(const ExecutionSpace&,
                                                                       const Placement&,
                                                                       const Options&);
template std::unique_ptr<LocalStage<MixedPrecision>> make_fused_local(const ExecutionSpace&,
                                                                      const Placement&,
                                                                      const Options&);

}  // namespace psammos::planewave::detail
