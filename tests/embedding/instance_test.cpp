// The promises to an application that gives psammos an instance of its own.
#include <future>
#include <utility>

#include "embedding/workloads.hpp"
#include "support/checks.hpp"
#include "support/kokkos_events.hpp"

namespace psammos::test {
namespace {

using Catch::Matchers::Equals;

/// Kokkos 3.4 reports no fences, and not the instance of every kernel.
constexpr bool reports_instances = KOKKOS_VERSION >= 30500;

/// The labels of the events that are not on `space`.
std::string elsewhere(const std::vector<Event>& events, const ExecutionSpace& space) {
  std::string labels;
  for (const Event& event : events) {
    if (event.instance != Kokkos::Profiling::Experimental::device_id(space))
      labels += event.label + '\n';
  }
  return labels;
}

/// Kokkos names a kernel with no label after its type, which is in psammos's namespace but never
/// in lower case alone. The kernels of Kokkos and Kokkos Kernels name no more than a View.
std::string unlabelled(const std::vector<Event>& kernels) {
  std::string labels;
  for (const Event& kernel : kernels) {
    const std::string name = kernel.label.substr(0, kernel.label.find(" [psammos::"));
    if (name.contains("psammos") &&
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_:") != std::string::npos)
      labels += kernel.label + '\n';
  }
  return labels;
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

/// Holds up an instance until it is opened, or until its patience ends.
class Gate {
 public:
  Gate(const ExecutionSpace& space, std::chrono::milliseconds patience) {
    hold(space, flag_.data());
    keeper_ = std::async(std::launch::async, [this, patience, asked = request_.get_future()] {
      const bool in_time = asked.wait_for(patience) == std::future_status::ready;
      *static_cast<volatile int*>(flag_.data()) = 1;
      return in_time;
    });
  }

  /// Returns whether it was still shut.
  bool open() {
    request_.set_value();
    const bool was_shut = keeper_.get();
    Kokkos::fence();
    return was_shut;
  }

  static void hold(const ExecutionSpace& space, const volatile int* flag) {
    Kokkos::parallel_for(
        "gate", Range(space, 0, 1), KOKKOS_LAMBDA(std::int64_t) {
          while (*flag == 0) {
          }
        });
  }

 private:
  Kokkos::View<int, PinnedSpace> flag_{"flag"};
  std::promise<void> request_;
  std::future<bool> keeper_;
};

}  // namespace

TEST_CASE("calls stay on their instance, are labelled, and allocate only at first", "[embedding]") {
  const std::string name = GENERATE(from_range(workload_names()));
  CAPTURE(name);
  const ExecutionSpace space = own_instance();
  Workload work;
  Events first = events_in([&] {
    work = make_workload(space, name);
    work.step();
  });
  const Events repeated = events_in(work.step);
  wait_for(space);
  // Set-up has temporary Views, and Kokkos 5 fences before it frees one.
  std::erase_if(first.fences,
                [](const Event& fence) { return fence.label.ends_with("before free"); });
  CHECK_THAT(first.allocations, ContainsSubstring("psammos::"));
  CHECK_THAT(repeated.allocations, Equals(""));
  CHECK(!repeated.kernels.empty());
  for (const Events* events : {&std::as_const(first), &repeated}) {
    CHECK_THAT(unlabelled(events->kernels), Equals(""));
    if (!reports_instances) continue;
    CHECK_THAT(elsewhere(events->kernels, space), Equals(""));
    CHECK_THAT(elsewhere(events->fences, space), Equals(""));
  }
}

TEST_CASE("as a control, a global fence and a kernel with no label are caught", "[embedding]") {
  const ExecutionSpace space = own_instance();
  const Events events = events_in([&] {
    Kokkos::parallel_for(Range(space, 0, 1), Nothing{});
    Kokkos::fence();
  });
  CHECK(!unlabelled(events.kernels).empty());
  CHECK(elsewhere(events.fences, space).empty() == !reports_instances);
}

// Vendor libraries are hidden from Kokkos Tools, so these two watch the streams themselves.
TEST_CASE("calls do not wait for another stream", "[embedding]") {
  using namespace std::chrono_literals;
  if (!on_gpu || !reports_instances) SKIP("there are no streams");
  const ExecutionSpace space = own_instance();
  const std::string name = GENERATE(from_range(workload_names()));
  CAPTURE(name);
  const Workload work = make_workload(space, name);
  work.step();
  Gate gate(ExecutionSpace(), 10s);
  work.step();
  wait_for(space);
  CHECK(gate.open());

  Gate control(ExecutionSpace(), 10ms);
  Kokkos::fence();
  CHECK(!control.open());
}

TEST_CASE("calls wait for their own stream", "[embedding]") {
  using namespace std::chrono_literals;
  if (!on_gpu || !reports_instances) SKIP("there are no streams");
  const ExecutionSpace space = own_instance();
  const std::string name = GENERATE(from_range(workload_names()));
  CAPTURE(name);
  Workload work = make_workload(space, name);
  work.step();
  const Numbers expected = download(space, work.output);
  const DeviceArray<double> input = upload(space, "input", download(space, work.input));
  // Work that ran ahead would find the data of this other step.
  upload(space, "input", random_numbers(input.size(), 7), work.input);
  work.step();
  CHECK(relative_difference(download(space, work.output), expected) > 1e-3);

  Gate gate(space, 100ms);
  Kokkos::deep_copy(space, work.input, input);
  work.step();
  CHECK(relative_difference(download(space, work.output), expected) < 1e-9);
  gate.open();
}

}  // namespace psammos::test
