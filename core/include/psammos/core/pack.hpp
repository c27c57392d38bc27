// As many doubles as one thread works on at a time: a vector register on a CPU, one on a GPU.
// Kokkos 3.4 has no SIMD type.
#pragma once

#include <psammos/core/kokkos.hpp>

namespace psammos {

#if PSAMMOS_ON_GPU
inline constexpr int pack_size = 1;
using Pack = double;
using UnalignedPack = double;
#else
#if defined(__AVX512F__)
inline constexpr int pack_size = 8;
#elif defined(__AVX__)
inline constexpr int pack_size = 4;
#else
inline constexpr int pack_size = 2;
#endif
using Pack [[gnu::vector_size(pack_size * sizeof(double))]] = double;
// Only a typedef can lower an alignment.
typedef Pack UnalignedPack __attribute__((aligned(sizeof(double))));  // NOLINT(modernize-use-using)
#endif

/// The pack that starts at `first`, which need not be aligned.
KOKKOS_FORCEINLINE_FUNCTION UnalignedPack& pack_at(double* first) {
  return *reinterpret_cast<UnalignedPack*>(first);
}

KOKKOS_FORCEINLINE_FUNCTION Pack pack_at(const double* first) {
  return *reinterpret_cast<const UnalignedPack*>(first);
}

/// The pack of element(0), element(1), ...
template <class Element>
KOKKOS_FORCEINLINE_FUNCTION Pack make_pack(const Element& element) {
  double values[pack_size];
  for (int lane = 0; lane < pack_size; ++lane) values[lane] = element(lane);
  return pack_at(values);
}

KOKKOS_FORCEINLINE_FUNCTION double lane_of(const Pack& pack, [[maybe_unused]] int lane) {
#if PSAMMOS_ON_GPU
  return pack;
#else
  return pack[lane];
#endif
}

template <class Function>
KOKKOS_FORCEINLINE_FUNCTION Pack map_pack(const Pack& pack, const Function& function) {
  return make_pack([&](int lane) { return function(lane_of(pack, lane)); });
}

KOKKOS_FORCEINLINE_FUNCTION double sum_of_lanes(const Pack& pack) {
  double sum = lane_of(pack, 0);
  for (int lane = 1; lane < pack_size; ++lane) sum += lane_of(pack, lane);
  return sum;
}

}  // namespace psammos
