#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <psammos/core/error.hpp>
#include <psammos/core/startup.hpp>
#include <thread>

#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos {

Resources resources_of(const Communicator& ranks) {
  const Communicator node = ranks.on_this_node();
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  Resources resources;
  if (node.size() == 1) return resources;
#if PSAMMOS_ON_GPU
  if (!is_set("KOKKOS_DEVICE_ID")) resources.device = node.rank() % gpu_count();
#endif
  cpu_set_t allowed;
  if (!is_set("KOKKOS_NUM_THREADS") && !is_set("OMP_NUM_THREADS") &&
      sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    const int share = int(std::thread::hardware_concurrency()) / node.size();
    resources.threads = std::clamp(share, 1, CPU_COUNT(&allowed));
  }
  return resources;
}

void start_kokkos(const Resources& resources) {
#if KOKKOS_VERSION >= 30700
  require(!Kokkos::is_finalized(), "the program has finalised Kokkos, which cannot start again");
#endif
  // Arguments are the one way of doing this that all Kokkos versions share.
  std::vector<std::string> words{"psammos", "--kokkos-disable-warnings"};
#if PSAMMOS_ON_GPU
  // Kokkos would end the program over this.
  require(resources.device < gpu_count(), "there is no GPU number ", resources.device);
  if (resources.device >= 0) words.push_back(concat("--kokkos-device-id=", resources.device));
#endif
  if (resources.threads > 0) words.push_back(concat(threads_argument, resources.threads));
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  int count = int(arguments.size());
  arguments.push_back(nullptr);
  Kokkos::initialize(count, arguments.data());
}

}  // namespace psammos
