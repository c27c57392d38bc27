// Products of bands. Scalar is real or complex, in either precision.
#pragma once

#include <functional>

#include <psammos/planewave/elementwise.hpp>
#include <psammos/planewave/gemm.hpp>

namespace psammos::planewave::detail {

template <class Scalar>
struct RealPart {
  using Type = Scalar;
};
template <class Real>
struct RealPart<Complex<Real>> {
  using Type = Real;
};
template <class Scalar>
using RealOf = RealPart<Scalar>::Type;

/// Bands as real or complex matrices. Real ones have two rows per plane wave.
template <class Scalar, class Value>
auto as_scalars(const Columns<Value>& bands) {
  using Result = std::conditional_t<std::is_const_v<Value>, const Scalar, Scalar>;
  constexpr std::int64_t parts = std::is_same_v<std::remove_const_t<Value>, Scalar> ? 1 : 2;
  return Columns<Result>(reinterpret_cast<Result*>(bands.data), parts * bands.rows, bands.columns,
                         parts * bands.stride);
}

/// The inner product of bands.
template <class Real>
struct WaveSpace {
  /// Calls body(Scalar{}) with the type of inner products.
  template <class Body>
  auto with_scalar(const Body& body) const {
    return gamma_only ? body(Real{}) : body(Complex<Real>{});
  }

  /// result = a^H b, which must have no padding
  template <class Scalar>
  void inner_products(const ExecutionSpace& space, Columns<const Complex<Real>> a,
                      Columns<const Complex<Real>> b, Columns<Scalar> result) const {
    const auto left = as_scalars<Scalar>(a);
    const auto right = as_scalars<Scalar>(b);
    gemm(space, Op::adjoint, Op::plain, gamma_only ? 2 : 1, left, right, 0, result);
    // Each G stands for -G too, but G = 0 only for itself.
    if (gamma_only && zero_row >= 0) {
      gemm(space, Op::adjoint, Op::plain, -1, left.row_slice(2 * zero_row, 1),
           right.row_slice(2 * zero_row, 1), 1, result);
    }
    sum(space, reinterpret_cast<Real*>(result.data),
        result.rows * result.columns * (gamma_only ? 1 : 2));
  }

  /// result = alpha bands mixing + beta result
  template <class Scalar>
  static void combine(const ExecutionSpace& space, double alpha, Columns<const Complex<Real>> bands,
                      Columns<Scalar> mixing, double beta, Columns<Complex<Real>> result) {
    gemm(space, Op::plain, Op::plain, alpha, as_scalars<Scalar>(bands), mixing, beta,
         as_scalars<Scalar>(result));
  }

  void sum(const ExecutionSpace& space, Real* values, std::int64_t count) const {
    if (sum_over_ranks && count > 0) sum_over_ranks(space, DeviceArray<Real>(values, count));
  }

  std::int64_t rows;
  bool gamma_only;
  /// The row of G = 0, or -1 if another rank has it.
  std::int64_t zero_row;
  std::function<void(const ExecutionSpace&, const DeviceArray<Real>&)> sum_over_ranks;
};

/// How many plane waves a row stands for.
KOKKOS_FORCEINLINE_FUNCTION int multiplicity(bool gamma_only, std::int64_t zero_row,
                                             std::int64_t row) {
  return gamma_only && row != zero_row ? 2 : 1;
}

}  // namespace psammos::planewave::detail
