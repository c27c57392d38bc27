#include "finite_check.hpp"

#include <cstring>
#include <limits>
#include <psammos/core/error.hpp>

namespace psammos::grid::detail {
namespace {

constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
constexpr int stretch_threads = on_gpu ? 32 : 1;

/// A vectorised std::isfinite compares, which traps on a NaN.
KOKKOS_FORCEINLINE_FUNCTION bool has_finite_bits(double value) {
  constexpr std::uint64_t exponent = std::uint64_t{0x7ff} << 52;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits & exponent) != exponent;
}

struct Stretch {
  std::int64_t first;
  std::int64_t size;
};

struct EvenStretches {
  static constexpr std::int64_t length = 256;
  KOKKOS_FUNCTION Stretch operator()(std::int64_t i) const {
    return {i * length, smaller(std::int64_t{length}, size - i * length)};
  }
  std::int64_t size;
};

struct BlockStretches {
  KOKKOS_FUNCTION Stretch operator()(std::int64_t i) const {
    return {blocks[i].layout.offset, blocks[i].layout.size()};
  }
  const BlockEntry* blocks;
};

template <class Stretches>
struct FindNotFinite {
  KOKKOS_FUNCTION void operator()(std::int64_t job, std::int64_t& first_bad) const {
    const Stretch stretch = stretches(job / stretch_threads);
    const std::int64_t first = stretch.first + job % stretch_threads;
    const std::int64_t end = stretch.first + stretch.size;
    // Counting vectorises; the search runs only for bad input.
    std::int64_t bad = 0;
    for (auto i = first; i < end; i += stretch_threads) bad += has_finite_bits(values[i]) ? 0 : 1;
    for (auto i = first; bad > 0 && i < end; i += stretch_threads) {
      if (!has_finite_bits(values[i])) first_bad = smaller(first_bad, i);
    }
  }

  Stretches stretches;
  const double* values;
};

template <class Stretches>
void check(const ExecutionSpace& space, std::int64_t count, const Stretches& stretches,
           const ConstValues& values, std::string_view name) {
  if (count == 0) return;
  std::int64_t first_bad = none;
  Kokkos::parallel_reduce(
      "psammos::grid::find_not_finite", Range(space, 0, count * stretch_threads),
      FindNotFinite<Stretches>{stretches, values.data()}, Kokkos::Min<std::int64_t>(first_bad));
  wait_for(space);
  require(first_bad == none, name, '[', first_bad, "] is not finite");
}

}  // namespace

void require_finite(const ExecutionSpace& space, const ConstValues& values, std::string_view name) {
  const auto size = std::int64_t(values.size());
  check(space, divide_up(size, EvenStretches::length), EvenStretches{size}, values, name);
}

void require_finite(const ExecutionSpace& space, const DeviceArray<const BlockEntry>& blocks,
                    const ConstValues& matrix, std::string_view name) {
  check(space, std::int64_t(blocks.size()), BlockStretches{blocks.data()}, matrix, name);
}

}  // namespace psammos::grid::detail
