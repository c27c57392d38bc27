// The lives of Kokkos, of the objects and of contexts.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <psammos/core/startup.hpp>
#include <utility>

#include "objects.hpp"

namespace psammos::c {
namespace {

struct Library {
  std::recursive_mutex mutex;
  int users = 0;
  bool has_started = false;
  bool owns_kokkos = false;
  bool kokkos_has_ended = false;
  std::int64_t last_id = 0;
  std::map<std::int64_t, std::shared_ptr<Object>> objects;
};

/// Never destroyed, because handlers that run at exit use it.
Library& library() {
  static auto* const instance = new Library;
  return *instance;
}

thread_local char last_error[1024];

void discard_all() {
  while (!library().objects.empty()) discard(library().objects.rbegin()->first);
}

void require_running() {
  if (library().users == 0) throw StatusError(PSAMMOS_BAD_HANDLE, "psammos is not initialised");
}

void start(int device) {
  Library& state = library();
  require(!state.kokkos_has_ended, "the program has finalised Kokkos, which cannot start again");
  if (state.has_started) return;
  state.owns_kokkos = !Kokkos::is_initialized();
  if (state.owns_kokkos) start_kokkos({.device = device});
  state.has_started = true;
  Kokkos::push_finalize_hook([] {
    discard_all();
    library().users = 0;
    library().kokkos_has_ended = true;
  });
}

void end_kokkos() {
  if (!library().kokkos_has_ended) Kokkos::finalize();
}

ExecutionSpace instance_on(void* stream) {
  if (stream == nullptr) return {};
#if defined(KOKKOS_ENABLE_CUDA)
  return ExecutionSpace(static_cast<cudaStream_t>(stream));
#elif defined(KOKKOS_ENABLE_HIP)
  return ExecutionSpace(static_cast<hipStream_t>(stream));
#else
  fail("stream must be NULL, since this psammos was built for a CPU");
#endif
}

}  // namespace

std::int64_t adopt(std::shared_ptr<Object> object) {
  const std::lock_guard lock(library().mutex);
  object->id = ++library().last_id;
  library().objects.emplace(library().last_id, std::move(object));
  return library().last_id;
}

std::shared_ptr<Object> find_object(std::int64_t id) {
  const std::lock_guard lock(library().mutex);
  require_running();
  const auto found = library().objects.find(id);
  return found == library().objects.end() ? nullptr : found->second;
}

void discard(std::int64_t id) {
  std::unique_lock lock(library().mutex);
  const auto entry = library().objects.extract(id);
  if (!entry) return;
  lock.unlock();
  // Its memory must not be freed under work that still uses it.
  wait_for(entry.mapped()->context.space);
}

int report(psammos_status status, const char* call, const char* message) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s: %s", call, message);
  return status;
}

}  // namespace psammos::c

using namespace psammos;
using namespace psammos::c;

const char* psammos_last_error() { return last_error; }

const char* psammos_version() { return PSAMMOS_VERSION_STRING; }

int psammos_initialize(int device) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(library().mutex);
    start(device);
    ++library().users;
  });
}

int psammos_finalize() {
  return guarded(__func__, [] {
    const std::lock_guard lock(library().mutex);
    require_running();
    if (--library().users > 0) return;
    discard_all();
    // Kokkos cannot restart, so it ends with the program. Handlers run last to first, and this one
    // must run before the destructors of what Kokkos Kernels has set up since the last cycle.
    if (library().owns_kokkos) std::atexit(end_kokkos);
  });
}

int psammos_context_create(void* stream, int index_base, psammos_context* context) {
  return guarded(__func__, [&] {
    require(context != nullptr, "the place for the handle is NULL");
    context->id = 0;
    require(index_base == 0 || index_base == 1, "index_base must be 0 or 1");
    const std::lock_guard lock(library().mutex);
    require_running();
    context->id = adopt(std::make_shared<ContextObject>(Context{instance_on(stream), index_base}));
  });
}

int psammos_context_destroy(psammos_context context) {
  return destroy<ContextObject>(__func__, context.id);
}

int psammos_context_set_ranks(psammos_context context, [[maybe_unused]] int communicator,
                              [[maybe_unused]] int gpu_aware) {
  return with_object<ContextObject>(
      __func__, context.id, [&]([[maybe_unused]] Object& object, Arrays&) {
#if PSAMMOS_ENABLE_MPI
        object.context.ranks = Communicator::from_fortran(
            communicator, gpu_aware != 0 ? DeviceBuffers::direct : DeviceBuffers::staged);
#else
    fail("this psammos was built without PSAMMOS_ENABLE_MPI");
#endif
      });
}

int psammos_context_wait(psammos_context context) {
  return with_object<ContextObject>(
      __func__, context.id, [](Object& object, Arrays&) { wait_for(object.context.space); });
}
