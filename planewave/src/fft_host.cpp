#include <fftw3.h>

#include <mutex>
#include <psammos/planewave/fft.hpp>

namespace psammos::planewave {
namespace {

/// Of FFTW's functions, only those that execute may run on several threads at once.
std::mutex planner_mutex;

template <class Real>
struct Fftw;

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Value = fftw_complex;
  static constexpr auto plan = fftw_plan_many_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Value = fftwf_complex;
  static constexpr auto plan = fftwf_plan_many_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

}  // namespace

template <class Real>
struct Fft<Real>::Plan {
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() {
    const std::lock_guard lock(planner_mutex);
    Fftw<Real>::destroy(handle);
  }

  static auto* points(Complex<Real>* values) {
    return reinterpret_cast<Fftw<Real>::Value*>(values);
  }

  Fftw<Real>::Plan handle = nullptr;
};

template <class Real>
Fft<Real>::Fft(const FftShape& shape, Toward toward, Complex<Real>* from, Complex<Real>* to)
    : plan_(std::make_shared<Plan>()) {
  const auto [in, out] = shape.layouts(toward);
  const std::lock_guard lock(planner_mutex);
  plan_->handle = Fftw<Real>::plan(
      int(shape.lengths.size()), shape.lengths.data(), shape.count, Plan::points(from), nullptr,
      in.stride, in.distance, Plan::points(to), nullptr, out.stride, out.distance,
      toward == Toward::real_space ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
  require(plan_->handle != nullptr, "FFTW could not plan a transform");
}

template <class Real>
void Fft<Real>::run(const ExecutionSpace& /*space*/, Complex<Real>* from, Complex<Real>* to) const {
  Fftw<Real>::execute(plan_->handle, Plan::points(from), Plan::points(to));
}

template class Fft<float>;
template class Fft<double>;

}  // namespace psammos::planewave
