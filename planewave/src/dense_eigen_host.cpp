#include <complex>
// LAPACKE would otherwise bring in C's complex numbers, with their macro I.
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include <psammos/core/traps.hpp>

#include "dense_eigen.hpp"

namespace psammos::planewave::detail {

template <class Scalar>
struct DenseEigensolver<Scalar>::Library {};

template <class Scalar>
DenseEigensolver<Scalar>::DenseEigensolver() = default;
template <class Scalar>
DenseEigensolver<Scalar>::~DenseEigensolver() = default;

/// The steps of hegvd, with only the wanted vectors transformed back.
template <class Scalar>
bool DenseEigensolver<Scalar>::solve(const ExecutionSpace& space, Columns<Scalar> a,
                                     Columns<Scalar> b, RealOf<Scalar>* eigenvalues, int wanted) {
  using Real = RealOf<Scalar>;
  constexpr bool is_real = std::is_same_v<Scalar, Real>;
  using Value = std::conditional_t<is_real, Real, std::complex<Real>>;
  const auto choose = [](auto... routines) {
    return std::get<(is_real ? 0 : 2) + (std::is_same_v<Real, double> ? 1 : 0)>(
        std::make_tuple(routines...));
  };
  const auto run = [](auto routine, auto... arguments) {
    const lapack_int status = routine(LAPACK_COL_MAJOR, arguments...);
    require(status >= 0, "LAPACK refused a subspace problem with status ", status);
    return status == 0;
  };
  wait_for(space);
  const WithoutTraps without_traps;
  const auto n = lapack_int(a.rows);
  auto* matrix = reinterpret_cast<Value*>(a.data);
  auto* factor = reinterpret_cast<Value*>(b.data);
  if (!run(choose(LAPACKE_spotrf, LAPACKE_dpotrf, LAPACKE_cpotrf, LAPACKE_zpotrf), 'U', n, factor,
           b.stride))
    return false;
  run(choose(LAPACKE_ssygst, LAPACKE_dsygst, LAPACKE_chegst, LAPACKE_zhegst), 1, 'U', n, matrix,
      a.stride, factor, b.stride);
  std::vector<Real> beside_diagonal(n);
  std::vector<Value> reflectors(n);
  // OpenBLAS's complex gemv reads one column past this panel, and past `a`, which others follow.
  const lapack_int panel_size = 64 * n;
  std::vector<Value> panel(panel_size + n);
  run(choose(LAPACKE_ssytrd_work, LAPACKE_dsytrd_work, LAPACKE_chetrd_work, LAPACKE_zhetrd_work),
      'U', n, matrix, a.stride, eigenvalues, beside_diagonal.data(), reflectors.data(),
      panel.data(), panel_size);
  std::vector<Real> all(std::size_t(n) * n);
  // LAPACKE would read this size from a float, which rounds it down from n = 4096 on.
  std::vector<Real> work(all.size() + std::size_t{4} * n + 1);
  std::vector<lapack_int> index_work(std::size_t{5} * n + 3);
  if (!run(choose(LAPACKE_sstedc_work, LAPACKE_dstedc_work, LAPACKE_sstedc_work,
                  LAPACKE_dstedc_work),
           'I', n, eigenvalues, beside_diagonal.data(), all.data(), n, work.data(),
           lapack_int(work.size()), index_work.data(), lapack_int(index_work.size())))
    return false;
  std::vector<Value> vectors(all.begin(), all.begin() + std::size_t(n) * wanted);
  run(choose(LAPACKE_sormtr, LAPACKE_dormtr, LAPACKE_cunmtr, LAPACKE_zunmtr), 'L', 'U', 'N', n,
      wanted, matrix, a.stride, reflectors.data(), vectors.data(), n);
  run(choose(LAPACKE_strtrs, LAPACKE_dtrtrs, LAPACKE_ctrtrs, LAPACKE_ztrtrs), 'U', 'N', 'N', n,
      wanted, factor, b.stride, vectors.data(), n);
  for (int j = 0; j < wanted; ++j)
    std::copy_n(vectors.begin() + std::size_t(j) * n, n, matrix + j * a.stride);
  return true;
}

template class DenseEigensolver<float>;
template class DenseEigensolver<double>;
template class DenseEigensolver<Complex<float>>;
template class DenseEigensolver<Complex<double>>;

}  // namespace psammos::planewave::detail
