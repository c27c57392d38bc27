#pragma once

namespace psammos::bench {

void run_md_reduce_benchmark(int repeats);

}  // namespace psammos::bench
