// A Hamiltonian as the solver sees it when bands are split over ranks. The solver's algebra wants
// all bands on a share of the plane waves, and H wants all plane waves of a share of the bands, so
// vectors are transposed around each application. With one rank nothing moves.
#pragma once

#include <psammos/core/communicator.hpp>
#include <psammos/planewave/hamiltonian.hpp>

#include "wave_space.hpp"

namespace psammos::planewave::detail {

template <class Policy>
class SplitHamiltonian {
  using Real = Policy::Storage;
  using Value = Complex<Real>;
  using Vectors = Columns<Value>;

 public:
  /// `storage` grows as needed.
  SplitHamiltonian(Hamiltonian<Policy>& whole, const Communicator& ranks,
                   DeviceArray<Value>& storage)
      : whole_(whole),
        ranks_(ranks),
        storage_(storage),
        row_starts_(ranks.even_starts(whole.size())),
        rows_(ranks.share_of(whole.size())),
        waves_(whole.wave_space()) {
    if (ranks.size() == 1) return;
    const std::int64_t zero_row = waves_.zero_row - rows_.first;
    waves_.rows = rows_.count;
    waves_.zero_row = zero_row >= 0 && zero_row < rows_.count ? zero_row : -1;
    waves_.sum_over_ranks = [this](const ExecutionSpace& space, const DeviceArray<Real>& values) {
      whole_.wave_space().sum(space, values.data(), values.size());
      ranks_.sum(space, values);
    };
  }
  SplitHamiltonian(const SplitHamiltonian&) = delete;
  SplitHamiltonian& operator=(const SplitHamiltonian&) = delete;

  const Communicator& ranks() const { return ranks_; }
  const WaveSpace<Real>& wave_space() const { return waves_; }
  std::int64_t first_row() const { return rows_.first; }
  bool has_overlap() const { return whole_.has_overlap(); }
  double mean_potential() const { return whole_.mean_potential(); }
  Reals<Policy> kinetic_energies() const {
    return Reals<Policy>(whole_.kinetic_energies().data() + rows_.first, rows_.count);
  }

  /// All three are by rows, and have no padding.
  void apply(const ExecutionSpace& space, const Vectors& psi, const Vectors& h_psi,
             const Vectors& s_psi) {
    if (ranks_.size() == 1) return whole_.apply(space, psi, h_psi, s_psi);
    const Starts bands = ranks_.even_starts(psi.columns);
    const std::int64_t count = ranks_.share_of(psi.columns).count;
    // The first block is the transpositions' own.
    const Vectors blocks = grow(space, (s_psi.columns > 0 ? 4 : 3) * count);
    const auto block = [&](int index) { return blocks.slice(index * count, count); };
    to_bands(space, bands, psi, block(1));
    whole_.apply(space, block(1), block(2), s_psi.columns > 0 ? block(3) : Vectors());
    to_rows(space, bands, block(2), h_psi);
    if (s_psi.columns > 0) to_rows(space, bands, block(3), s_psi);
  }

  void to_rows(const ExecutionSpace& space, const Starts& bands, const Vectors& own_bands,
               const Vectors& own_rows) {
    if (ranks_.size() == 1) return copy_columns(space, own_bands, own_rows);
    Value* packed = grow(space, own_bands.columns).data;
    for_each_part(own_bands, packed, [&](const Vectors& rows, const Vectors& part) {
      copy_columns(space, rows, part);
    });
    ranks_.exchange<Value>(space, packed, scaled(row_starts_, own_bands.columns), own_rows.data,
                           scaled(bands, rows_.count));
  }

  void to_bands(const ExecutionSpace& space, const Starts& bands, const Vectors& own_rows,
                const Vectors& own_bands) {
    if (ranks_.size() == 1) return copy_columns(space, own_rows, own_bands);
    Value* packed = grow(space, own_bands.columns).data;
    ranks_.exchange<Value>(space, own_rows.data, scaled(bands, rows_.count), packed,
                           scaled(row_starts_, own_bands.columns));
    for_each_part(own_bands, packed, [&](const Vectors& rows, const Vectors& part) {
      copy_columns(space, part, rows);
    });
  }

 private:
  static Starts scaled(Starts starts, std::int64_t factor) {
    for (std::int64_t& start : starts) start *= factor;
    return starts;
  }

  Vectors grow(const ExecutionSpace& space, std::int64_t columns) {
    reserve(space, "psammos::planewave::transposed", storage_, whole_.size() * columns);
    return matrix_in<Value>(storage_, whole_.size(), columns);
  }

  /// Calls body(a rank's rows of `bands`, their place in `packed`).
  template <class Body>
  void for_each_part(const Vectors& bands, Value* packed, const Body& body) const {
    for (int r = 0; r < ranks_.size(); ++r) {
      const std::int64_t rows = row_starts_[r + 1] - row_starts_[r];
      body(bands.row_slice(row_starts_[r], rows),
           Vectors(packed + row_starts_[r] * bands.columns, rows, bands.columns, rows));
    }
  }

  Hamiltonian<Policy>& whole_;
  const Communicator& ranks_;
  DeviceArray<Value>& storage_;
  Starts row_starts_;
  Share rows_;
  WaveSpace<Real> waves_;
};

}  // namespace psammos::planewave::detail
