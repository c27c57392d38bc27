// Batches of complex transforms on FFTW, cuFFT or hipFFT.
#pragma once

#include <memory>
#include <psammos/planewave/columns.hpp>
#include <vector>

namespace psammos::planewave {

struct FftShape {
  /// One to three, the fastest last.
  std::vector<int> lengths;
  int count = 1;
  /// Between the points of the fastest axis, and between transforms.
  int stride = 1;
  int distance = 0;
};

enum class Toward { real_space, reciprocal_space };

/// In place and not normalised; exp(+i G . r) leads to real space.
template <class Real>
class Fft {
 public:
  /// Overwrites `example`, which must be aligned like the arrays of later calls.
  Fft(const FftShape& shape, Complex<Real>* example);
  ~Fft();

  /// On a CPU this runs on the calling thread, and several may call it at once.
  void run(const ExecutionSpace& space, Toward toward, Complex<Real>* values) const;

  /// What the library has allocated on the device.
  std::size_t workspace_bytes() const;

 private:
  struct Plans;
  std::unique_ptr<Plans> plans_;
};

}  // namespace psammos::planewave
