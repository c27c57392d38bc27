#include <complex>
// LAPACKE would otherwise bring in C's complex numbers, with their macro I.
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "dense.hpp"

namespace psammos::planewave::detail {

template <class Scalar>
struct DenseEigensolver<Scalar>::Library {};

template <class Scalar>
DenseEigensolver<Scalar>::DenseEigensolver() = default;
template <class Scalar>
DenseEigensolver<Scalar>::~DenseEigensolver() = default;

template <class Scalar>
bool DenseEigensolver<Scalar>::solve(const ExecutionSpace& space, Columns<Scalar> a,
                                     Columns<Scalar> b, RealOf<Scalar>* eigenvalues) {
  using Real = RealOf<Scalar>;
  constexpr bool is_real = std::is_same_v<Scalar, Real>;
  using Value = std::conditional_t<is_real, Real, std::complex<Real>>;
  const auto routines =
      std::make_tuple(LAPACKE_ssygvd, LAPACKE_dsygvd, LAPACKE_chegvd, LAPACKE_zhegvd);
  const auto routine =
      std::get<(is_real ? 0 : 2) + (std::is_same_v<Real, double> ? 1 : 0)>(routines);
  wait_for(space);
  const lapack_int status =
      routine(LAPACK_COL_MAJOR, 1, 'V', 'U', a.rows, reinterpret_cast<Value*>(a.data), a.stride,
              reinterpret_cast<Value*>(b.data), b.stride, eigenvalues);
  require(status >= 0, "LAPACK refused a subspace problem with status ", status);
  return status == 0;
}

template class DenseEigensolver<float>;
template class DenseEigensolver<double>;
template class DenseEigensolver<Complex<float>>;
template class DenseEigensolver<Complex<double>>;

}  // namespace psammos::planewave::detail
