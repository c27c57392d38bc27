#include "scf/solvers.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace psammos::scf {

Solvers::Solvers(const Communicator& pool, std::size_t problems,
                 [[maybe_unused]] std::int64_t elements)
    : problems_(problems), instances_(1) {
#if PSAMMOS_ON_GPU && KOKKOS_VERSION >= 40400
  // A solver holds about 200 bytes for each element.
  constexpr std::int64_t most_elements = 10'000'000;
  // New threads inherit this one's binding, and spin while they wait for the GPU.
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const auto count =
      std::min<std::int64_t>({std::int64_t(problems), most_elements / (elements + 1), cores,
                              Kokkos::DefaultHostExecutionSpace().concurrency(), 8});
  if (count > 1 && pool.size() == 1) {
    instances_ =
        Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>(count, 1));
    solvers_.resize(count);
    return;
  }
#endif
  solvers_.emplace_back(pool);
}

void Solvers::for_each(const Body& body) {
  wait_for(ExecutionSpace());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t own) {
    for (std::size_t problem = next++; problem < problems_; problem = next++)
      body(instances_[own], solvers_[own], problem);
    wait_for(instances_[own]);
  };
  std::vector<std::future<void>> others;
  for (std::size_t own = 1; own < solvers_.size(); ++own)
    others.push_back(std::async(std::launch::async, work, own));
  work(0);
  for (auto& other : others) other.get();
}

}  // namespace psammos::scf
