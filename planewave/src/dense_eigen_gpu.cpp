#include <psammos/core/gpu_queue.hpp>
#include <psammos/core/traps.hpp>
#include <tuple>

#include "dense_eigen.hpp"

// hipSOLVER offers rocSOLVER through cuSOLVER's interface.
#ifdef KOKKOS_ENABLE_CUDA
#include <cusolverDn.h>
#define PSAMMOS_SOLVER(name) cusolver##name
#define PSAMMOS_SOLVER_CONSTANT(name) CUSOLVER_##name
#define PSAMMOS_UPPER CUBLAS_FILL_MODE_UPPER
#define PSAMMOS_VENDOR_COMPLEX(name) cu##name
#else
#include <hipsolver/hipsolver.h>
#define PSAMMOS_SOLVER(name) hipsolver##name
#define PSAMMOS_SOLVER_CONSTANT(name) HIPSOLVER_##name
#define PSAMMOS_UPPER HIPSOLVER_FILL_MODE_UPPER
#define PSAMMOS_VENDOR_COMPLEX(name) hip##name
#endif

namespace psammos::planewave::detail {
namespace {

void check(PSAMMOS_SOLVER(Status_t) status, const char* doing) {
  require(status == PSAMMOS_SOLVER_CONSTANT(STATUS_SUCCESS),
          "the dense eigensolver failed with status ", int(status), " while ", doing);
}

template <class Scalar>
std::size_t workspace_length(std::size_t asked, [[maybe_unused]] std::size_t rows) {
#ifdef KOKKOS_ENABLE_CUDA
  return asked;
#else
  // hipSOLVER asks in bytes, and puts a vector of its own before them.
  return divide_up(asked, sizeof(Scalar)) + rows;
#endif
}

}  // namespace

template <class Scalar>
struct DenseEigensolver<Scalar>::Library {
  Library() { check(PSAMMOS_SOLVER(DnCreate)(&handle), "starting"); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { (void)PSAMMOS_SOLVER(DnDestroy)(handle); }

  PSAMMOS_SOLVER(DnHandle_t) handle {};
  DeviceArray<Scalar> workspace;
  DeviceArray<int> status;
};

template <class Scalar>
DenseEigensolver<Scalar>::DenseEigensolver() : library_(nullptr) {}
template <class Scalar>
DenseEigensolver<Scalar>::~DenseEigensolver() = default;

template <class Scalar>
bool DenseEigensolver<Scalar>::solve(const ExecutionSpace& space, Columns<Scalar> a,
                                     Columns<Scalar> b, RealOf<Scalar>* eigenvalues,
                                     int /*wanted*/) {
  constexpr int which = (std::is_same_v<Scalar, RealOf<Scalar>> ? 0 : 2) +
                        (std::is_same_v<RealOf<Scalar>, double> ? 1 : 0);
  using Value =
      std::tuple_element_t<which, std::tuple<float, double, PSAMMOS_VENDOR_COMPLEX(FloatComplex),
                                             PSAMMOS_VENDOR_COMPLEX(DoubleComplex)>>;
  const auto measure = std::get<which>(
      std::make_tuple(PSAMMOS_SOLVER(DnSsygvd_bufferSize), PSAMMOS_SOLVER(DnDsygvd_bufferSize),
                      PSAMMOS_SOLVER(DnChegvd_bufferSize), PSAMMOS_SOLVER(DnZhegvd_bufferSize)));
  const auto routine =
      std::get<which>(std::make_tuple(PSAMMOS_SOLVER(DnSsygvd), PSAMMOS_SOLVER(DnDsygvd),
                                      PSAMMOS_SOLVER(DnChegvd), PSAMMOS_SOLVER(DnZhegvd)));
  select_device(space);
  const WithoutTraps without_traps;
  if (!library_) library_ = std::make_unique<Library>();
  Library& library = *library_;
  const auto call = [&](auto function, auto... rest) {
    return function(library.handle, PSAMMOS_SOLVER_CONSTANT(EIG_TYPE_1),
                    PSAMMOS_SOLVER_CONSTANT(EIG_MODE_VECTOR), PSAMMOS_UPPER, int(a.rows),
                    reinterpret_cast<Value*>(a.data), int(a.stride),
                    reinterpret_cast<Value*>(b.data), int(b.stride), eigenvalues, rest...);
  };
  check(PSAMMOS_SOLVER(DnSetStream)(library.handle, stream_of(space)), "choosing a stream");
  int size = 0;
  check(call(measure, &size), "sizing its workspace");
  reserve(space, "psammos::planewave::dense_workspace", library.workspace,
          workspace_length<Scalar>(size, a.rows));
  reserve(space, "psammos::planewave::dense_status", library.status, 1);
  check(call(routine, reinterpret_cast<Value*>(library.workspace.data()), size,
             library.status.data()),
        "solving");
  const int status = download(space, library.status)[0];
  require(status >= 0, "the dense eigensolver refused a subspace problem with status ", status);
  return status == 0;
}

template class DenseEigensolver<float>;
template class DenseEigensolver<double>;
template class DenseEigensolver<Complex<float>>;
template class DenseEigensolver<Complex<double>>;

}  // namespace psammos::planewave::detail
