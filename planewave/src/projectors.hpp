// The non-local part of H and S, with the projectors stored or factored. Where they do not all fit
// in the budget, those of a few atoms at a time are made again in each call.
#pragma once

#include "factored_projectors.hpp"

namespace psammos::planewave::detail {

template <class Real>
class Projectors {
 public:
  using Value = Complex<Real>;

  Projectors(const ExecutionSpace& space, const WaveSpace<Real>& wave_space,
             const PlaneWaves& waves, const Atoms& atoms, const Options& options);

  std::int64_t count() const { return std::int64_t(tables_.atom_of_projector.size()); }
  bool has_overlap() const { return q_.size() > 0; }

  void set_couplings(const ExecutionSpace& space, const std::vector<double>& d,
                     const std::vector<double>& q);

  /// Adds to h_psi, and to s_psi unless that has no columns.
  void apply(const ExecutionSpace& space, Columns<const Value> psi, Columns<Value> h_psi,
             Columns<Value> s_psi);
  void project(const ExecutionSpace& space, Columns<const Value> psi, Columns<Value> projections);
  ProjectorDerivatives derivatives(const ExecutionSpace& space, Columns<const Value> psi,
                                   const Real* weights, const Real* eigenvalues);

 private:
  /// Single precision gains more from the width of a matrix product.
  static constexpr bool can_factor = !on_gpu && std::is_same_v<Real, double>;

  /// The atoms, cut so that what one form of the projectors needs fits in the budget.
  struct Division {
    bool factored = false;
    std::vector<Chunk> chunks{};
    int most_projectors = 0;
    std::int64_t most_bands = 1;
    /// Of a chunk's projectors, or of its phases if they are factored.
    std::int64_t elements = 0;
  };

  Division divide(bool factored, std::int64_t total_rows, std::size_t workspace_bytes) const;

  /// Calls body(chunk, first band, projections, spare matrix of their shape), with the chunk in
  /// `beta_`.
  template <class Body>
  void for_each_block(const ExecutionSpace& space, const Division& division,
                      Columns<const Value> psi, const Body& body);

  template <class Scalar>
  void inner_products(const ExecutionSpace& space, const Division& division, const Chunk& chunk,
                      Columns<const Value> psi, Columns<Scalar> projections) const;
  /// result += beta mixed, for a chunk of `fastest_`
  template <class Scalar>
  void add_projectors(const ExecutionSpace& space, const Chunk& chunk, Columns<Scalar> mixed,
                      Columns<Value> result) const;

  void make_resident(const ExecutionSpace& space, const Division& division, const Chunk& chunk);
  Columns<Value> beta_of(const Chunk& chunk) const {
    return matrix_in<Value>(beta_, wave_space_.rows, chunk.projectors);
  }

  WaveSpace<Real> wave_space_;
  double volume_;
  ProjectorTables tables_;
  std::vector<AtomEntry> atoms_;
  Division stored_;
  /// For all but the derivatives.
  Division fastest_;
  std::shared_ptr<const FactoredProjectors> factored_;
  /// The chunk that is in `beta_`.
  const Chunk* resident_ = nullptr;
  DeviceArray<Real> d_;
  DeviceArray<Real> q_;
  DeviceArray<Value> beta_;
  DeviceArray<Value> projections_;
  DeviceArray<double> derivative_sums_;
  DeviceArray<Real> shared_sums_;
};

}  // namespace psammos::planewave::detail
