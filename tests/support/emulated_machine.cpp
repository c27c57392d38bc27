// The fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE
#include "support/emulated_machine.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <memory>
#include <psammos/core/error.hpp>
#include <psammos/core/traps.hpp>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace psammos::test::emulator {
namespace {

constexpr std::size_t stack_bytes = 64 << 10;
constexpr std::size_t guard_size = 1 << 14;

struct Barrier {
  int waiting = 0;
  int round = 0;
};

struct Group {
  Barrier barrier;
  /// Two sets, because a lane may show its next registers while others still read the last.
  std::array<std::array<Registers, 64>, 2> shown{};
};

/// Where a coroutine goes on. Only its start uses ucontext, which makes a system call per switch.
struct Context {
  ucontext_t start{};
  bool has_started = true;
  std::jmp_buf place{};
};

void switch_between(Context& from, Context& to) {
  if (_setjmp(from.place) != 0) return;
  if (std::exchange(to.has_started, true)) _longjmp(to.place, 1);
  setcontext(&to.start);
}

struct Thread {
  Context context;
  std::unique_ptr<char[]> stack{new char[stack_bytes]};
  /// The barrier that the thread waits at, and its round.
  const Barrier* barrier = nullptr;
  int round = 0;
  bool finished = false;

  bool can_run() const { return !finished && (barrier == nullptr || barrier->round != round); }
};

struct Launch {
  const std::function<void()>* kernel;
  int lanes;
  std::vector<Thread> threads;
  std::vector<Group> groups;
  /// Aligned for packs.
  DeviceArray<double> scratch;
  Barrier team_barrier{};
  Context scheduler{};
  int team = 0;
  int running = 0;
};

Launch* launch = nullptr;

/// Goes on with the next thread that can run, or with the scheduler if none can.
void yield() {
  const int count = int(launch->threads.size());
  const int own = launch->running;
  const int first_of_group = own - own % launch->lanes;
  Context* next = &launch->scheduler;
  // The own group comes first, so that groups run far apart and a missing barrier shows.
  for (int step = 1; step < launch->lanes + count; ++step) {
    const int thread =
        step < launch->lanes ? first_of_group + (own + step) % launch->lanes : step - launch->lanes;
    if (!launch->threads[thread].can_run()) continue;
    launch->running = thread;
    next = &launch->threads[thread].context;
    break;
  }
  switch_between(launch->threads[own].context, *next);
}

void wait_at(Barrier& barrier, int parties) {
  if (++barrier.waiting == parties) {
    barrier = {0, barrier.round + 1};
    return;
  }
  launch->threads[launch->running].barrier = &barrier;
  launch->threads[launch->running].round = barrier.round;
  yield();
}

void run_thread() {
  (*launch->kernel)();
  launch->threads[launch->running].finished = true;
  yield();
}

void prepare(Thread& thread) {
  thread.finished = false;
  thread.barrier = nullptr;
#ifdef __SANITIZE_ADDRESS__
  // The last team's frames never returned, so their guard zones are still marked.
  ASAN_UNPOISON_MEMORY_REGION(thread.stack.get(), stack_bytes);
#endif
  thread.context.has_started = false;
  getcontext(&thread.context.start);
  thread.context.start.uc_stack = {thread.stack.get(), 0, stack_bytes};
  makecontext(&thread.context.start, run_thread, 0);
}

void run_team(Launch& state) {
  // Anything that is read before it is written spoils the result.
  double* const end = state.scratch.data() + state.scratch.size();
  std::fill(state.scratch.data(), end, std::nan(""));
  std::ranges::for_each(state.threads, prepare);
  state.running = 0;
  launch = &state;
  switch_between(state.scheduler, state.threads[0].context);
  launch = nullptr;
  require(std::ranges::all_of(state.threads, std::mem_fn(&Thread::finished)),
          "some threads wait for others that never come");
  require(std::all_of(end - guard_size, end, [](double value) { return std::isnan(value); }),
          "the kernel wrote past its scratch memory");
}

}  // namespace

void run(int teams, int threads, int lanes, std::size_t scratch_bytes,
         const std::function<void()>& kernel) {
  // A GPU has no traps, and the kernels let their padding overflow.
  const WithoutTraps without_traps;
  Launch state{&kernel, lanes, std::vector<Thread>(threads), std::vector<Group>(threads / lanes),
               DeviceArray<double>("scratch", scratch_bytes / sizeof(double) + guard_size)};
  for (; state.team < teams; ++state.team) run_team(state);
}

int team() { return launch->team; }
int thread() { return launch->running; }
int team_size() { return int(launch->threads.size()); }
double* scratch() { return launch->scratch.data(); }
void sync_team() { wait_at(launch->team_barrier, int(launch->threads.size())); }

const Registers* exchange(const Registers& own) {
  Group& group = launch->groups[thread() / launch->lanes];
  auto& shown = group.shown[group.barrier.round % 2];
  shown[thread() % launch->lanes] = own;
  wait_at(group.barrier, launch->lanes);
  return shown.data();
}

}  // namespace psammos::test::emulator
