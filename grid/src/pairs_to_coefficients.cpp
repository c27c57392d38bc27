#include "pair_launch.hpp"

namespace psammos::grid::detail {

template void run_pairs<PairJob::coefficients>(const ExecutionSpace&, const PairIndex&,
                                               const PairArguments&, Operator, PairLauncher&);

}  // namespace psammos::grid::detail
