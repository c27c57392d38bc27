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
struct Fft<Real>::Plans {
  Plans() = default;
  Plans(const Plans&) = delete;
  Plans& operator=(const Plans&) = delete;
  ~Plans() {
    const std::lock_guard lock(planner_mutex);
    for (const auto plan : toward) {
      if (plan != nullptr) Fftw<Real>::destroy(plan);
    }
  }

  typename Fftw<Real>::Plan toward[2] = {};
};

template <class Real>
Fft<Real>::Fft(const FftShape& shape, Complex<Real>* example) : plans_(std::make_unique<Plans>()) {
  auto* values = reinterpret_cast<typename Fftw<Real>::Value*>(example);
  for (const Toward toward : {Toward::real_space, Toward::reciprocal_space}) {
    const std::lock_guard lock(planner_mutex);
    plans_->toward[int(toward)] = Fftw<Real>::plan(
        int(shape.lengths.size()), shape.lengths.data(), shape.count, values, nullptr, shape.stride,
        shape.distance, values, nullptr, shape.stride, shape.distance,
        toward == Toward::real_space ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
    require(plans_->toward[int(toward)] != nullptr, "FFTW could not plan a transform");
  }
}

template <class Real>
Fft<Real>::~Fft() = default;

template <class Real>
void Fft<Real>::run(const ExecutionSpace& /*space*/, Toward toward, Complex<Real>* values) const {
  auto* points = reinterpret_cast<typename Fftw<Real>::Value*>(values);
  Fftw<Real>::execute(plans_->toward[int(toward)], points, points);
}

template <class Real>
std::size_t Fft<Real>::workspace_bytes() const {
  return 0;
}

template class Fft<float>;
template class Fft<double>;

}  // namespace psammos::planewave
