#include <KokkosBlas3_gemm.hpp>
#include <mutex>
#include <psammos/core/traps.hpp>
#include <psammos/planewave/elementwise.hpp>
#include <psammos/planewave/gemm.hpp>

namespace psammos::planewave {
namespace {

/// The type for which Kokkos Kernels calls the vendor's BLAS.
template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>,
                            Kokkos::MemoryUnmanaged>;

template <class T>
Matrix<T> view_of(const Columns<T>& matrix) {
  const Matrix<T> padded(matrix.data, larger(matrix.stride, matrix.rows), matrix.columns);
  return Kokkos::subview(padded, Kokkos::pair<std::size_t, std::size_t>(0, matrix.rows),
                         Kokkos::ALL);
}

template <class Scalar>
void scale_columns(const ExecutionSpace& space, Columns<Scalar> matrix, Scalar factor) {
  for_each_element(
      space, "psammos::planewave::scale_columns", matrix.rows, matrix.columns,
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t j) { matrix(i, j) *= factor; });
}

/// Kokkos Kernels has one handle for a GPU's BLAS, and sets its stream around each call.
std::mutex handle_mutex;

}  // namespace

template <class Scalar>
void gemm(const ExecutionSpace& space, Op on_a, Op on_b, double alpha,
          std::type_identity_t<Columns<const Scalar>> a,
          std::type_identity_t<Columns<const Scalar>> b, double beta, Columns<Scalar> c) {
  if (c.rows == 0 || c.columns == 0) return;
  // A rank may have no plane waves.
  if (a.rows == 0 || a.columns == 0) {
    if (beta == 0) zero_columns(space, c);
    if (beta != 0 && beta != 1) scale_columns(space, c, Scalar(beta));
    return;
  }
  const char first[] = {char(on_a), '\0'};
  const char second[] = {char(on_b), '\0'};
  std::unique_lock lock(handle_mutex, std::defer_lock);
  if (on_gpu) lock.lock();
  const WithoutTraps without_traps;
#if KOKKOS_VERSION < 30700
  // This gemm takes no instance.
  wait_for(space);
  KokkosBlas::gemm(first, second, Scalar(alpha), view_of(a), view_of(b), Scalar(beta), view_of(c));
  wait_for(ExecutionSpace());
#else
  KokkosBlas::gemm(space, first, second, Scalar(alpha), view_of(a), view_of(b), Scalar(beta),
                   view_of(c));
#endif
}

#define PSAMMOS_INSTANTIATE_GEMM(S)                                                                \
  template void gemm<S>(const ExecutionSpace&, Op, Op, double, Columns<const S>, Columns<const S>, \
                        double, Columns<S>);

PSAMMOS_INSTANTIATE_GEMM(float)
PSAMMOS_INSTANTIATE_GEMM(double)
PSAMMOS_INSTANTIATE_GEMM(Complex<float>)
PSAMMOS_INSTANTIATE_GEMM(Complex<double>)

}  // namespace psammos::planewave
