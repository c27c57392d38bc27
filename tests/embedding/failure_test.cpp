// What a long-running application relies on: no memory, no leaks, and threads of its own.
#include <malloc.h>

#include <future>

#include "embedding/workloads.hpp"
#include "support/checks.hpp"
#include "support/kokkos_events.hpp"
#if PSAMMOS_ON_GPU
#include <psammos/core/gpu_queue.hpp>
#endif

namespace psammos::test {
namespace {

Numbers result_of(const ExecutionSpace& space, const Workload& work) {
  work.step();
  return download(space, work.output);
}

std::int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return std::int64_t(heap.uordblks + heap.hblkhd);
}

std::int64_t device_bytes() {
  std::size_t unused = 0;
  std::size_t total = 0;
#if PSAMMOS_ON_GPU
  Kokkos::fence();
  check_gpu(PSAMMOS_GPU_API(MemGetInfo)(&unused, &total), "measuring memory");
#endif
  return std::int64_t(total - unused);
}

}  // namespace

TEST_CASE("a failed allocation throws with its purpose, and leaves the device usable",
          "[failure]") {
  const ExecutionSpace space;
  CHECK_THROWS_WITH(allocate<double>(space, "psammos::test::too_much", std::size_t{1} << 47),
                    ContainsSubstring("psammos::test::too_much"));
  for (const std::string& name : workload_names())
    CHECK_NOTHROW(result_of(space, make_workload(space, name)));
}

TEST_CASE("whichever allocation fails, the next call gives the right result", "[failure]") {
  const std::string name = GENERATE(from_range(workload_names()));
  const ExecutionSpace space;
  const Numbers expected = result_of(space, make_workload(space, name));
  int failing = 0;
  for (;; ++failing) {
    CAPTURE(name, failing);
    Workload work;
    try {
      events_in([&] { (work = make_workload(space, name)).step(); }, failing);
      break;
    } catch (const std::bad_alloc&) {
      if (work.step) REQUIRE(relative_difference(result_of(space, work), expected) < 1e-9);
    }
  }
  CHECK(failing > 3);
}

TEST_CASE("ten thousand objects leave no memory behind", "[failure][long]") {
  const ExecutionSpace space;
  const std::vector<std::string> names = workload_names();
  const auto run = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      for (const std::string& name : names) {
        const Workload work = make_workload(space, name);
        // Streams, library handles and workspace are made by the first step.
        if (round % 25 == 0) work.step();
        wait_for(space);
      }
    }
  };
  run(101);
  const std::int64_t heap = heap_bytes();
  const std::int64_t device = device_bytes();
  const int rounds = 10000 / int(names.size()) + 1;
  run(rounds);
  // The least that malloc gives, lost by one kind of object.
  CHECK(heap_bytes() - heap < 32 * rounds);
  CHECK(device_bytes() <= device);
}

#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP) && !PSAMMOS_ON_GPU
TEST_CASE("with Kokkos 3, a call in a parallel region is right or refused", "[threads]") {
  const std::string name = GENERATE(from_range(workload_names()));
  CAPTURE(name);
  const Workload work = make_workload({}, name);
  const Numbers expected = result_of({}, work);
  Kokkos::deep_copy(work.output, 0.0);
  std::string of_step;
  std::string of_set_up;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    of_step = error_of(work.step);
    of_set_up = error_of([&] { make_workload({}, name); });
  }
  CHECK_THAT(of_set_up, ContainsSubstring("outside parallel regions"));
  CHECK((of_step == of_set_up || download({}, work.output) == expected));
}
#endif

TEST_CASE("host threads may each work with objects of their own", "[threads]") {
  if (KOKKOS_VERSION < 40400) SKIP("this Kokkos takes calls from one thread only");
  const auto run_all = [] {
    const ExecutionSpace space = own_instance();
    std::vector<Numbers> results;
    for (const std::string& name : workload_names()) {
      const Workload work = make_workload(space, name);
      for (int step = 0; step < 10; ++step) results.push_back(result_of(space, work));
    }
    return results;
  };
  const std::vector<Numbers> expected = run_all();
#ifdef KOKKOS_ENABLE_ATOMICS_BYPASS
  CHECK_THROWS_WITH(std::async(std::launch::async, run_all).get(),
                    ContainsSubstring("one thread only"));
  return;
#endif
  std::vector<std::future<std::vector<Numbers>>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, run_all);
  for (auto& thread : threads) {
    const std::vector<Numbers> found = thread.get();
    for (std::size_t i = 0; i < expected.size(); ++i)
      CHECK(relative_difference(found[i], expected[i]) < 1e-9);
  }
}

}  // namespace psammos::test
