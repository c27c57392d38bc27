#pragma once

#include <psammos/planewave/columns.hpp>

namespace psammos::planewave {

enum class Op : char { plain = 'N', adjoint = 'C' };

/// c = alpha op(a) op(b) + beta c, through Kokkos Kernels. Scalar is real or complex, in either
/// precision.
template <class Scalar>
void gemm(const ExecutionSpace& space, Op on_a, Op on_b, double alpha,
          std::type_identity_t<Columns<const Scalar>> a,
          std::type_identity_t<Columns<const Scalar>> b, double beta, Columns<Scalar> c);

}  // namespace psammos::planewave
