#include "small_pairs.hpp"

namespace psammos::grid::detail {

template void run_small_pairs<PairJob::coefficients>(const ExecutionSpace&, const PairArguments&,
                                                     const PairClass&, PairLauncher&);

}  // namespace psammos::grid::detail
