// The small FP64 matrix product of the tuned kernels: C += A B, with each matrix spread over the
// registers of the lanes that run together. This header needs no GPU.
#pragma once

#include <Kokkos_Macros.hpp>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define PSAMMOS_LANE_FUNCTION __device__ __forceinline__
#define PSAMMOS_UNROLL _Pragma("unroll")
#else
#define PSAMMOS_LANE_FUNCTION inline
#define PSAMMOS_UNROLL
#endif

namespace psammos {

/// Which lane holds which element. A is 16 x 4, B is 4 x `columns`. With 32 lanes this is the
/// layout of NVIDIA's mma.m16n8k4, with 64 that of AMD's mfma_f64_16x16x4f64.
template <int Lanes>
struct MatrixTile {
  static_assert(Lanes == 32 || Lanes == 64);
  static constexpr bool wide = Lanes == 64;

  static constexpr int rows = 16;
  static constexpr int depth = 4;
  static constexpr int columns = Lanes / depth;

  /// A lane holds `a_count` elements of A, one of B and four of C.
  static constexpr int a_count = rows * depth / Lanes;

  /// Lanes hold the same columns of C when their numbers agree modulo this.
  static constexpr int column_period = wide ? 16 : 4;

  /// The column of A and the row of B.
  KOKKOS_FUNCTION static constexpr int inner(int lane) { return wide ? lane / 16 : lane % 4; }
  KOKKOS_FUNCTION static constexpr int b_column(int lane) { return wide ? lane % 16 : lane / 4; }
  KOKKOS_FUNCTION static constexpr int a_row(int lane, int e) { return b_column(lane) + 8 * e; }

  /// Elements 0 and 1 lie in the first eight rows; 2 and 3 lie eight rows below them.
  KOKKOS_FUNCTION static constexpr int c_row(int lane, int e) {
    return wide ? lane / 16 + 4 * e : lane / 4 + 8 * (e / 2);
  }
  KOKKOS_FUNCTION static constexpr int c_column(int lane, int e) {
    return wide ? lane % 16 : 2 * (lane % 4) + e % 2;
  }

  /// The lane that holds B[k][index], and A[index][k] for index < columns.
  KOKKOS_FUNCTION static constexpr int lane_of(int k, int index) {
    return wide ? 16 * k + index : 4 * index + k;
  }
};

/// The product by shuffles and plain arithmetic, for hardware with no FP64 matrix instruction.
template <class Machine>
PSAMMOS_LANE_FUNCTION void plain_multiply_add(
    double (&c)[4], const double (&a)[MatrixTile<Machine::lanes>::a_count], double b) {
  using Tile = MatrixTile<Machine::lanes>;
  const int lane = Machine::lane();
  PSAMMOS_UNROLL
  for (int k = 0; k < Tile::depth; ++k) {
    PSAMMOS_UNROLL
    for (int e = 0; e < 4; ++e) {
      const int row_lane = Tile::lane_of(k, Tile::c_row(lane, e) % Tile::columns);
      c[e] += Machine::shuffle(a[Tile::wide ? 0 : e / 2], row_lane) *
              Machine::shuffle(b, Tile::lane_of(k, Tile::c_column(lane, e)));
    }
  }
}

/// The sum of `value` over the lanes that hold the same columns of C; all of them get it.
template <class Machine>
PSAMMOS_LANE_FUNCTION double sum_down_column(double value) {
  PSAMMOS_UNROLL
  for (int mask = MatrixTile<Machine::lanes>::column_period; mask < Machine::lanes; mask *= 2) {
    value += Machine::shuffle_xor(value, mask);
  }
  return value;
}

}  // namespace psammos
