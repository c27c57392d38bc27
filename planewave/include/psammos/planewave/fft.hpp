// Batches of complex transforms on FFTW, cuFFT or hipFFT.
#pragma once

#include <memory>
#include <psammos/planewave/columns.hpp>
#include <vector>

namespace psammos::planewave {

enum class Toward { real_space, reciprocal_space };

/// Where the points of a batch lie.
struct FftLayout {
  /// Between the points of the fastest axis, and between transforms.
  int stride = 1;
  int distance = 0;
};

struct FftShape {
  /// One to three, the fastest last.
  std::vector<int> lengths;
  int count = 1;
  FftLayout in_reciprocal_space;
  FftLayout in_real_space = in_reciprocal_space;

  /// Of the input and of the output.
  std::pair<FftLayout, FftLayout> layouts(Toward toward) const {
    if (toward == Toward::real_space) return {in_reciprocal_space, in_real_space};
    return {in_real_space, in_reciprocal_space};
  }
};

/// Not normalised; exp(+i G . r) leads to real space. Out of place, the input is left as it is.
template <class Real>
class Fft {
 public:
  /// Overwrites both arrays. Those of later calls must be aligned like them, and be the same array
  /// exactly if these are.
  Fft(const FftShape& shape, Toward toward, Complex<Real>* from, Complex<Real>* to);

  /// On a CPU this runs on the calling thread, and several may call it at once.
  void run(const ExecutionSpace& space, Complex<Real>* from, Complex<Real>* to) const;

 private:
  struct Plan;
  std::shared_ptr<Plan> plan_;
};

}  // namespace psammos::planewave
