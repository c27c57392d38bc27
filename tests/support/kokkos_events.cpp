#include "support/kokkos_events.hpp"

#include <psammos/core/error.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace psammos::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Events* seen = nullptr;
int allocations_to_failure = -1;

void note_kernel(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  seen->kernels.push_back({label, instance});
}

void note_allocation(Kokkos::Tools::SpaceHandle /*space*/, const char* label,
                     [[maybe_unused]] const void* memory, std::uint64_t bytes) {
  // Kokkos reports an empty scratch pool at each launch of teams.
  if (bytes > 0) seen->allocations += concat(label, ' ');
  if (!std::string_view(label).starts_with("psammos::") || allocations_to_failure-- != 0) return;
#ifdef __SANITIZE_ADDRESS__
  // Kokkos has the memory already, and does not expect a tool to throw.
  __lsan_ignore_object(memory);
#endif
  throw std::bad_alloc();
}

struct Listener {
  explicit Listener(Events& events) {
    seen = &events;
    tools::set_begin_parallel_for_callback(note_kernel);
    tools::set_begin_parallel_reduce_callback(note_kernel);
    tools::set_begin_parallel_scan_callback(note_kernel);
    tools::set_begin_fence_callback([](const char* label, std::uint32_t instance, std::uint64_t*) {
      seen->fences.push_back({label, instance});
    });
    tools::set_allocate_data_callback(note_allocation);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { tools::set_callbacks({}); }
};

}  // namespace

void prepare_for_events() {
#if KOKKOS_VERSION >= 30500
  tools::set_request_tool_settings_callback([](std::uint32_t, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  });
#endif
}

Events events_in(const std::function<void()>& action, int failing_allocation) {
  allocations_to_failure = failing_allocation;
  Events events;
  {
    const Listener listener(events);
    action();
  }
  return events;
}

}  // namespace psammos::test
