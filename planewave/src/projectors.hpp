// The non-local part of H and S, as matrix products with the projectors. Where they do not all fit
// in the budget, those of a few atoms at a time are made again in each call.
#pragma once

#include "dense.hpp"
#include "projector_tables.hpp"

namespace psammos::planewave::detail {

template <class Real>
class Projectors {
 public:
  using Value = Complex<Real>;

  Projectors(const ExecutionSpace& space, const WaveSpace<Real>& wave_space,
             const PlaneWaves& waves, const Atoms& atoms, std::size_t workspace_bytes);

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
  /// Whole atoms.
  struct Chunk {
    int first_atom;
    int atoms;
    int first_projector;
    int projectors;
  };

  /// Calls body(chunk, first band, projections, spare matrix of their shape).
  template <class Body>
  void for_each_block(const ExecutionSpace& space, Columns<const Value> psi, const Body& body);

  Columns<Value> beta_of(const ExecutionSpace& space, const Chunk& chunk);

  WaveSpace<Real> wave_space_;
  double volume_;
  ProjectorTables tables_;
  std::vector<AtomEntry> atoms_;
  std::vector<Chunk> chunks_;
  /// The chunk whose projectors are in `beta_`.
  const Chunk* resident_ = nullptr;
  int largest_chunk_ = 0;
  std::int64_t most_bands_ = 1;
  DeviceArray<Real> d_;
  DeviceArray<Real> q_;
  DeviceArray<Value> beta_;
  DeviceArray<Value> projections_;
};

}  // namespace psammos::planewave::detail
