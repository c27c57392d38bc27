// What is done with Q(G), without ever storing it.
#pragma once

#include <psammos/augment/operator.hpp>
#include <psammos/core/communicator.hpp>

namespace psammos::augment {

struct Species {
  PairTable pairs;
  /// Empty for a norm-conserving species.
  RadialIntegrals values{};
  /// Needed only for the stress.
  RadialIntegrals slopes{};
};

/// Matrices are real, symmetric and packed: by atom, then by pair_index, with i != j stored once
/// and counted twice. Fields are Fourier coefficients by G. Both have one column per spin
/// component; a View of rank 1 is one component.
///
/// The workspace is a few numbers per atom and pair, whatever the number of G. Work is ordered on
/// the instance passed in; calls must not overlap.
class Augmentation {
 public:
  using Value = planewave::Complex<double>;

  /// Keeps the Views, not copies. With several ranks, each gives its own G and the same atoms; D,
  /// forces and stress are then sums over all. Blocks.
  Augmentation(const ExecutionSpace& space, const GVectors& g, const std::vector<Species>& species,
               const std::vector<int>& species_of, const std::vector<Vector3>& positions,
               const Communicator& ranks = {});

  std::int64_t packed_size() const;

  /// One square matrix per atom, as Hamiltonian::set_couplings takes them.
  std::vector<double> unpack(const std::vector<double>& packed) const;

  /// matrices += weight Re conj(projection_i) projection_j, over the bands, for ultrasoft atoms
  /// alone
  void add_density_matrices(const ExecutionSpace& space, Columns<const Value> projections,
                            const DeviceArray<const double>& weights,
                            const DeviceArray<double>& matrices) const;

  /// density(G) += sum over atoms and ij of matrix_ij Q_ij(G) exp(-i G . position)
  void add_density(const ExecutionSpace& space, Columns<const double> matrices,
                   Columns<Value> density);

  /// d_ij = volume sum over G of Re conj(potential) Q_ij exp(-i G . position), with no bare part
  void compute_d(const ExecutionSpace& space, Columns<const Value> potential, Columns<double> d);

  /// -dE/dR of E = sum of matrix_ij d_ij, with the matrices and the potential fixed. Blocks.
  std::vector<Vector3> forces(const ExecutionSpace& space, Columns<const double> matrices,
                              Columns<const Value> potential);

  /// -(dE/d strain) / volume, with the potential's coefficients fixed. Blocks.
  Matrix3 stress(const ExecutionSpace& space, Columns<const double> matrices,
                 Columns<const Value> potential);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace psammos::augment
