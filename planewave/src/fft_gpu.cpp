#include <psammos/core/gpu_queue.hpp>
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
struct Fft<Real>::Plans {
  Plans() { check(PSAMMOS_FFT(Create)(&handle), "creating a plan"); }
  Plans(const Plans&) = delete;
  Plans& operator=(const Plans&) = delete;
  ~Plans() { (void)PSAMMOS_FFT(Destroy)(handle); }

  PSAMMOS_FFT(Handle) handle{};
  std::size_t workspace_bytes = 0;
};

template <class Real>
Fft<Real>::Fft(const FftShape& shape, Complex<Real>* /*example*/)
    : plans_(std::make_unique<Plans>()) {
  std::vector<int> lengths = shape.lengths;
  const auto type =
      std::is_same_v<Real, double> ? PSAMMOS_FFT_CONSTANT(Z2Z) : PSAMMOS_FFT_CONSTANT(C2C);
  check(
      PSAMMOS_FFT(MakePlanMany)(plans_->handle, int(lengths.size()), lengths.data(), lengths.data(),
                                shape.stride, shape.distance, lengths.data(), shape.stride,
                                shape.distance, type, shape.count, &plans_->workspace_bytes),
      "planning");
}

template <class Real>
Fft<Real>::~Fft() = default;

template <class Real>
void Fft<Real>::run(const ExecutionSpace& space, Toward toward, Complex<Real>* values) const {
  check(PSAMMOS_FFT(SetStream)(plans_->handle, stream_of(space)), "choosing a stream");
  // Both libraries name a direction by the sign of its exponent.
  const int sign = toward == Toward::real_space ? 1 : -1;
  if constexpr (std::is_same_v<Real, double>) {
    auto* points = reinterpret_cast<PSAMMOS_FFT(DoubleComplex)*>(values);
    check(PSAMMOS_FFT(ExecZ2Z)(plans_->handle, points, points, sign), "transforming");
  } else {
    auto* points = reinterpret_cast<PSAMMOS_FFT(Complex)*>(values);
    check(PSAMMOS_FFT(ExecC2C)(plans_->handle, points, points, sign), "transforming");
  }
}

template <class Real>
std::size_t Fft<Real>::workspace_bytes() const {
  return plans_->workspace_bytes;
}

template class Fft<float>;
template class Fft<double>;

}  // namespace psammos::planewave
