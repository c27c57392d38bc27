// Work that a GPU team shares out, and that a CPU thread does alone.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/core/pack.hpp>

namespace psammos::grid::detail {

/// A CPU thread works with vectors. A GPU team is rows of `row_threads` threads: a row is the lanes
/// of such a vector.
inline constexpr int row_threads = on_gpu ? 8 : 1;
inline constexpr int row_width = row_threads * pack_size;

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int threads_in(const Member& team) {
  return on_gpu ? team.team_size() : 1;
}

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int rank_in(const Member& team) {
  return on_gpu ? team.team_rank() : 0;
}

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void synchronise(const Member& team) {
  if (on_gpu) team.team_barrier();
}

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void zero_together(const Member& team, double* first,
                                               const double* end) {
  const int size = int(end - first);
  for (int i = rank_in(team) * pack_size; i < size; i += threads_in(team) * pack_size) {
    pack_at(first + i) = Pack{};
  }
}

/// Calls body(i, j) for a share of the i below `outer` and j below `inner`. Groups of `Threads`
/// neighbours get the same share.
template <int Threads = 1, class Member, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_share(const Member& team, int outer, int inner,
                                           const Body& body) {
  if constexpr (on_gpu) {
    const auto end = unsigned(outer * inner);
    for (unsigned n = rank_in(team) / Threads; n < end; n += threads_in(team) / Threads)
      body(int(n / inner), int(n % inner));
  } else {
    for (int i = 0; i < outer; ++i) {
      for (int j = 0; j < inner; ++j) body(i, j);
    }
  }
}

}  // namespace psammos::grid::detail
