// A GPU of either width on the host, for the tuned kernels. Each thread of a team is a coroutine
// that runs until it has to wait for others.
#pragma once

#include <functional>
#include <psammos/core/kokkos.hpp>

namespace psammos::test {

namespace emulator {

/// Runs the teams one by one, and throws if one hangs or writes past its scratch memory.
void run(int teams, int threads, int lanes, std::size_t scratch_bytes,
         const std::function<void()>& kernel);

int team();
int thread();
int team_size();
double* scratch();
void sync_team();

/// What a lane shows to the others of its group.
struct Registers {
  double a[2];
  double b;
};

/// Waits for all lanes of the group, and returns the registers of each.
const Registers* exchange(const Registers& own);

}  // namespace emulator

template <int Lanes>
struct EmulatedMachine {
  static constexpr int lanes = Lanes;

  struct Queue {
    static constexpr int first_urgent = 4;
    /// As on an H100, and on AMD's CDNA.
    static std::size_t scratch_limit(const ExecutionSpace& /*space*/) {
      return Lanes == 32 ? 227 << 10 : 64 << 10;
    }
    void fork(const ExecutionSpace& /*space*/) {}
    void join(const ExecutionSpace& /*space*/, int /*first*/ = 0) {}
    void switch_to(int /*stream*/) {}

    template <class Kernel>
    void launch(const char* /*label*/, int teams, std::size_t scratch_bytes, const Kernel& kernel,
                int threads = Kernel::threads) {
      if (scratch_bytes > scratch_limit({})) throw std::length_error("too much scratch memory");
      emulator::run(teams, threads, Lanes, scratch_bytes, kernel);
    }
  };

  static int team() { return emulator::team(); }
  static int thread() { return emulator::thread(); }
  static int team_size() { return emulator::team_size(); }
  static int lane() { return thread() % Lanes; }
  static double* scratch() { return emulator::scratch(); }
  static void sync_team() { emulator::sync_team(); }
  static void atomic_add(double* address, double value) { *address += value; }

  template <class T>
  static T load_read_only(const T* address) {
    return *address;
  }
  template <class T>
  static T shuffle(T value, int source) {
    return T(emulator::exchange({{}, double(value)})[source].b);
  }
  template <class T>
  static T shuffle_xor(T value, int mask) {
    return shuffle(value, lane() ^ mask);
  }

  /// The vendors' instructions, with their layouts written out apart from MatrixTile's.
  static void multiply_add(double (&c)[4], const double (&a)[64 / Lanes], double b) {
    const emulator::Registers* all = emulator::exchange({{a[0], a[64 / Lanes - 1]}, b});
    const int own = lane();
    for (int e = 0; e < 4; ++e) {
      for (int k = 0; k < 4; ++k) {
        if constexpr (Lanes == 32) {
          // mma.m16n8k4: c[e] is in row own / 4 + 8 (e / 2) and column 2 (own % 4) + e % 2.
          c[e] += all[own / 4 * 4 + k].a[e / 2] * all[(2 * (own % 4) + e % 2) * 4 + k].b;
        } else {
          // mfma_f64_16x16x4f64: c[e] is in row own / 16 + 4 e and column own % 16.
          c[e] += all[16 * k + own / 16 + 4 * e].a[0] * all[16 * k + own % 16].b;
        }
      }
    }
  }
};

}  // namespace psammos::test
