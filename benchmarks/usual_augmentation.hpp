// The baselines of the augment module, as plane-wave codes write them for GPUs.
#pragma once

#include <psammos/augment/augmentation.hpp>

namespace psammos::bench {

/// For one species on a full sphere. Harmonics are tabulated beforehand, and not timed.
class UsualAugmentation {
 public:
  using Value = planewave::Complex<double>;
  using Matrix = augment::Columns<double>;
  using Radial = Kokkos::View<double***, Kokkos::LayoutLeft, MemorySpace>;

  UsualAugmentation(const std::vector<int>& shells, const augment::GVectors& g,
                    const Radial& values, const Radial& slopes);

  /// One thread per (G, pair), over the dense Gaunt table. With an axis, the derivative.
  void compute_q(Matrix q, int axis = -1, std::int64_t first = 0) const;

  // From the stored Q, a phase matrix, gemm and a sum, in large chunks of G.
  void add_density(Matrix q, const DeviceArray<Vector3>& positions, Matrix matrices,
                   Value* density) const;
  void compute_d(Matrix q, const DeviceArray<Vector3>& positions, const Value* potential,
                 Matrix d) const;
  /// One product serves all nine components. Adds to `stress`.
  void add_stress(const DeviceArray<Vector3>& positions, Matrix matrices, const Value* potential,
                  double* stress) const;

  /// nvcc wants the functions that launch kernels public.
  void tabulate_harmonics() const;
  Matrix phases(const DeviceArray<Vector3>& positions, std::int64_t first, std::int64_t count,
                const Value* potential) const;
  template <class Deliver>
  void sum_over_pairs(Matrix q, Matrix products, const Deliver& deliver) const;

 private:
  template <class Body>
  void for_each_chunk(std::int64_t atoms, const Body& body) const;
  Matrix products(const DeviceArray<Vector3>& positions, Matrix matrices, std::int64_t first,
                  std::int64_t count) const;

  ExecutionSpace space_;
  augment::GVectors g_;
  Radial values_;
  Radial slopes_;
  int pairs_;
  DeviceArray<double> gaunt_;
  DeviceArray<int> radial_pair_;
  DeviceArray<double> pair_weight_;
  /// The values, then |G| times the derivatives along each axis.
  DeviceArray<double> harmonics_;
  DeviceArray<double> phases_;
  DeviceArray<double> products_;
  DeviceArray<double> derivative_;
  DeviceArray<double> terms_;
};

}  // namespace psammos::bench
