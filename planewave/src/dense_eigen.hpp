#pragma once

#include <memory>

#include "wave_space.hpp"

namespace psammos::planewave::detail {

/// a x = e b x for Hermitian a and b, of which the upper triangles are read.
template <class Scalar>
class DenseEigensolver {
 public:
  DenseEigensolver();
  ~DenseEigensolver();

  /// Leaves at least the first `wanted` vectors in `a`, and the Cholesky factor in `b`. False if b
  /// is not positive definite. Blocks.
  bool solve(const ExecutionSpace& space, Columns<Scalar> a, Columns<Scalar> b,
             RealOf<Scalar>* eigenvalues, int wanted);

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace psammos::planewave::detail
