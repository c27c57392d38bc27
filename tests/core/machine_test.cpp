// The lane primitives, on the GPU if there is one and otherwise on emulated ones of both widths.
#include <catch2/catch_template_test_macros.hpp>
#include <psammos/core/matrix_tile.hpp>
#include <set>

#include "support/checks.hpp"

#if PSAMMOS_ON_GPU
#include <psammos/core/gpu.hpp>
#else
#include "support/emulated_machine.hpp"
#endif

namespace psammos::test {
namespace {

#if defined(KOKKOS_ENABLE_CUDA)
using Machines = std::tuple<Gpu<MatrixInstruction::best>, Gpu<MatrixInstruction::m8n8k4>,
                            Gpu<MatrixInstruction::plain>>;
#elif PSAMMOS_ON_GPU
using Machines = std::tuple<Gpu<MatrixInstruction::best>, Gpu<MatrixInstruction::plain>>;
#else
using Machines = std::tuple<EmulatedMachine<32>, EmulatedMachine<64>>;
#endif

constexpr int teams = 3;
constexpr int groups = 2;

/// Each thread writes what `Probe` returns.
template <class Machine, class Probe>
struct ProbeKernel {
  static constexpr int threads = groups * Machine::lanes;
  static constexpr int resident_teams = 1;

  PSAMMOS_LANE_FUNCTION void operator()() const {
    const int index = Machine::team() * threads + Machine::thread();
    out[index] = probe.template at<Machine>(in, index, out + std::ptrdiff_t{teams} * threads);
  }

  Probe probe;
  const double* in;
  double* out;
};

Numbers inputs() { return random_numbers(1024, 7); }

/// One result per thread, and a total at the end.
template <class Machine, class Probe>
Numbers results_of(const Probe& probe, std::size_t scratch_bytes = 4096) {
  using Kernel = ProbeKernel<Machine, Probe>;
  const ExecutionSpace space;
  const auto in = upload(space, "in", inputs());
  const auto out = upload(space, "out", Numbers(teams * Kernel::threads + 1));
  typename Machine::Queue queue;
  queue.fork(space);
  queue.launch("probe", teams, scratch_bytes, Kernel{probe, in.data(), out.data()});
  queue.join(space);
  return download(space, out);
}

/// Checks that thread i gets the input of thread source(i, its lane).
template <class Machine, class Probe, class Source>
void check_moves(const Probe& probe, const Source& source, std::size_t scratch_bytes = 4096) {
  const Numbers in = inputs();
  const Numbers out = results_of<Machine>(probe, scratch_bytes);
  for (int i = 0; i + 1 < int(out.size()); ++i)
    REQUIRE(out[i] == in[source(i, i % Machine::lanes)]);
}

enum class Move { broadcast, exclusive_or };

struct Shuffle {
  template <class Machine>
  PSAMMOS_LANE_FUNCTION double at(const double* in, int index, double* /*total*/) const {
    const double value = Machine::load_read_only(in + index);
    if (move == Move::broadcast) return Machine::shuffle(value, amount);
    return in[Machine::shuffle_xor(index, amount)];
  }
  Move move;
  int amount;
};

/// Reverses the threads of the team through scratch memory.
struct Reverse {
  template <class Machine>
  PSAMMOS_LANE_FUNCTION double at(const double* in, int index, double* /*total*/) const {
    double* slots = Machine::scratch() + first_slot;
    slots[Machine::thread()] = in[index];
    Machine::sync_team();
    return slots[Machine::thread() ^ (groups * Machine::lanes - 1)];
  }
  std::size_t first_slot;
};

struct Sums {
  template <class Machine>
  PSAMMOS_LANE_FUNCTION double at(const double* in, int index, double* total) const {
    Machine::atomic_add(total, in[index]);
    return sum_down_column<Machine>(in[index]);
  }
};

/// The inputs hold A[16][4], then B[4][16], then C[16][16].
struct Product {
  template <class Machine>
  PSAMMOS_LANE_FUNCTION double at(const double* in, int /*index*/, double* /*total*/) const {
    using Tile = MatrixTile<Machine::lanes>;
    const int lane = Machine::lane();
    double a[Tile::a_count];
    double c[4];
    for (int e = 0; e < Tile::a_count; ++e) a[e] = in[4 * Tile::a_row(lane, e) + Tile::inner(lane)];
    for (int e = 0; e < 4; ++e)
      c[e] = in[128 + 16 * Tile::c_row(lane, e) + Tile::c_column(lane, e)];
    const double b = in[64 + 16 * Tile::inner(lane) + Tile::b_column(lane)];
    if (plain) {
      plain_multiply_add<Machine>(c, a, b);
    } else {
      Machine::multiply_add(c, a, b);
    }
    return c[element];
  }
  bool plain;
  int element;
};

}  // namespace

TEMPLATE_LIST_TEST_CASE("shuffles move values between lanes", "[core][machine]", Machines) {
  constexpr int lanes = TestType::lanes;
  for (const int amount : {1, 5, lanes / 2, lanes - 1}) {
    check_moves<TestType>(Shuffle{Move::broadcast, amount},
                          [&](int i, int lane) { return i - lane + amount; });
    check_moves<TestType>(Shuffle{Move::exclusive_or, amount},
                          [&](int i, int) { return i ^ amount; });
  }
}

TEMPLATE_LIST_TEST_CASE("barriers order scratch memory up to its limit", "[core][machine]",
                        Machines) {
  constexpr int threads = groups * TestType::lanes;
  const std::size_t limit = TestType::Queue::scratch_limit(ExecutionSpace());
  CHECK(limit >= 48 << 10);
  check_moves<TestType>(
      Reverse{limit / sizeof(double) - threads}, [](int i, int) { return i ^ (threads - 1); },
      limit);
}

TEMPLATE_LIST_TEST_CASE("sums over lanes and atomic sums", "[core][machine]", Machines) {
  using Tile = MatrixTile<TestType::lanes>;
  const Numbers in = inputs();
  const Numbers out = results_of<TestType>(Sums{});
  double total = 0;
  for (int i = 0; i + 1 < int(out.size()); ++i) {
    const int lane = i % TestType::lanes;
    double column = 0;
    for (int other = 0; other < TestType::lanes; ++other) {
      if (Tile::c_column(other, 0) == Tile::c_column(lane, 0)) column += in[i - lane + other];
    }
    REQUIRE_THAT(out[i], WithinAbs(column, 1e-14));
    total += in[i];
  }
  CHECK_THAT(out.back(), WithinAbs(total, 1e-12));
}

TEMPLATE_LIST_TEST_CASE("the matrix primitive multiplies", "[core][machine]", Machines) {
  using Tile = MatrixTile<TestType::lanes>;
  const bool plain = GENERATE(false, true);
  const Numbers in = inputs();
  std::set<std::pair<int, int>> seen;
  for (int e = 0; e < 4; ++e) {
    const Numbers out = results_of<TestType>(Product{plain, e});
    for (int i = 0; i + 1 < int(out.size()); ++i) {
      const int row = Tile::c_row(i % TestType::lanes, e);
      const int column = Tile::c_column(i % TestType::lanes, e);
      double expected = in[128 + 16 * row + column];
      for (int k = 0; k < 4; ++k) expected += in[4 * row + k] * in[64 + 16 * k + column];
      REQUIRE_THAT(out[i], WithinAbs(expected, 1e-14));
      seen.emplace(row, column);
    }
  }
  CHECK(int(seen.size()) == Tile::rows * Tile::columns);
}

}  // namespace psammos::test
