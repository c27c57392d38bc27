#pragma once

#include "report.hpp"

namespace psammos::bench {

void run_md_reduce_benchmark(Report& report);
void time_md_reduce_on_ranks(Report& report);

}  // namespace psammos::bench
