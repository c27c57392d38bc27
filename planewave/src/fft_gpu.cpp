#include <psammos/core/gpu_queue.hpp>
#include <psammos/core/traps.hpp>
#include <psammos/planewave/fft.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cufft.h>
#define PSAMMOS_FFT(name) cufft##name
#define PSAMMOS_FFT_CONSTANT(name) CUFFT_##name
#else
#include <hipfft/hipfft.h>
#define PSAMMOS_FFT(name) hipfft##name
#define PSAMMOS_FFT_CONSTANT(name) HIPFFT_##name
#endif

namespace psammos::planewave {
namespace {

void check(PSAMMOS_FFT(Result) status, const char* doing) {
  require(status == PSAMMOS_FFT_CONSTANT(SUCCESS), "the FFT library failed with status ",
          int(status), " while ", doing);
}

}  // namespace

template <class Real>
struct Fft<Real>::Plan {
  // Both libraries name a direction by the sign of its exponent.
  explicit Plan(Toward toward) : sign(toward == Toward::real_space ? 1 : -1) {
    check(PSAMMOS_FFT(Create)(&handle), "creating a plan");
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { (void)PSAMMOS_FFT(Destroy)(handle); }

  int sign;
  PSAMMOS_FFT(Handle) handle {};
};

template <class Real>
Fft<Real>::Fft(const FftShape& shape, Toward toward, Complex<Real>* /*from*/, Complex<Real>* /*to*/)
    : plan_(std::make_shared<Plan>(toward)) {
  std::vector<int> lengths = shape.lengths;
  const auto [in, out] = shape.layouts(toward);
  const auto type =
      std::is_same_v<Real, double> ? PSAMMOS_FFT_CONSTANT(Z2Z) : PSAMMOS_FFT_CONSTANT(C2C);
  std::size_t workspace_bytes = 0;
  const WithoutTraps without_traps;
  check(PSAMMOS_FFT(MakePlanMany)(plan_->handle, int(lengths.size()), lengths.data(),
                                  lengths.data(), in.stride, in.distance, lengths.data(),
                                  out.stride, out.distance, type, shape.count, &workspace_bytes),
        "planning");
}

template <class Real>
void Fft<Real>::run(const ExecutionSpace& space, Complex<Real>* from, Complex<Real>* to) const {
  select_device(space);
  check(PSAMMOS_FFT(SetStream)(plan_->handle, stream_of(space)), "choosing a stream");
  if constexpr (std::is_same_v<Real, double>) {
    using Point = PSAMMOS_FFT(DoubleComplex)*;
    check(PSAMMOS_FFT(ExecZ2Z)(plan_->handle, Point(from), Point(to), plan_->sign), "transforming");
  } else {
    using Point = PSAMMOS_FFT(Complex)*;
    check(PSAMMOS_FFT(ExecC2C)(plan_->handle, Point(from), Point(to), plan_->sign), "transforming");
  }
}

template class Fft<float>;
template class Fft<double>;

}  // namespace psammos::planewave
