// Short forms of the driver's parallel loops, all on the default instance.
#pragma once

#include <array>
#include <psammos/core/lattice.hpp>
#include <psammos/planewave/columns.hpp>

namespace psammos::scf {

using Complex = planewave::Complex<double>;

template <class T>
DeviceArray<T> zeros(std::size_t size) {
  return DeviceArray<T>("psammos::scf::array", size);
}

template <class Body>
void for_each(std::size_t count, const Body& body) {
  Kokkos::parallel_for("psammos::scf::loop", Range(0, std::int64_t(count)), body);
}

template <class Body>
struct SumLoop {
  using value_type = double[];
  using size_type = int;
  KOKKOS_FUNCTION void operator()(std::int64_t i, double* sums) const { body(i, sums); }

  Body body;
  int value_count;
};

/// body(i, sums) adds to N sums.
template <int N, class Body>
std::array<double, N> sum_over(std::size_t count, const Body& body) {
  std::array<double, N> sums{};
  Kokkos::parallel_reduce("psammos::scf::sum", Range(0, std::int64_t(count)),
                          SumLoop<Body>{body, N}, HostSpan<double>(sums.data(), N));
  wait_for(ExecutionSpace());
  return sums;
}

struct Dyad {
  Vector3 vector;
  double factor;
};

template <class Body>
struct DyadLoop {
  KOKKOS_FUNCTION void operator()(std::int64_t i, double* sums) const {
    const Dyad dyad = body(i);
    for (int n = 0; n < 9; ++n) sums[n] += dyad.factor * dyad.vector[n / 3] * dyad.vector[n % 3];
  }
  Body body;
};

/// `diagonal` times the unit matrix, plus the sum of factor vector_a vector_b from body(i).
template <class Body>
Matrix3 sum_of_dyads(double diagonal, std::size_t count, const Body& body) {
  const auto sums = sum_over<9>(count, DyadLoop<Body>{body});
  Matrix3 matrix{};
  for (int n = 0; n < 9; ++n) matrix[n / 3][n % 3] = sums[n] + (n % 4 == 0 ? diagonal : 0);
  return matrix;
}

inline Matrix3 add(const Matrix3& a, const Matrix3& b, double scale = 1) {
  return {psammos::add(a[0], b[0], scale), psammos::add(a[1], b[1], scale),
          psammos::add(a[2], b[2], scale)};
}
using psammos::add;

using Forces = std::vector<Vector3>;

inline Forces add(Forces a, const Forces& b) {
  a.resize(b.size());
  for (std::size_t atom = 0; atom < b.size(); ++atom) a[atom] = add(a[atom], b[atom]);
  return a;
}

}  // namespace psammos::scf
