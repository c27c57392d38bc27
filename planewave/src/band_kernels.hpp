// The eigensolver's own small kernels.
#pragma once

#include "wave_space.hpp"

namespace psammos::planewave::detail {

/// Blocks.
template <class Real>
std::vector<Real> column_norms(const ExecutionSpace& space, const WaveSpace<Real>& wave_space,
                               const Columns<Complex<Real>>& bands,
                               const DeviceArray<Real>& storage) {
  const bool gamma_only = wave_space.gamma_only;
  const std::int64_t zero_row = wave_space.zero_row;
  Kokkos::parallel_for(
      "psammos::planewave::column_norms", Teams(space, int(bands.columns), on_gpu ? 256 : 1),
      KOKKOS_LAMBDA(const Team& team) {
        const int band = team.league_rank();
        double sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, bands.rows),
            [&](std::int64_t g, double& total) {
              const Complex<double> value(bands(g, band));
              total += multiplicity(gamma_only, zero_row, g) *
                       (value.real() * value.real() + value.imag() * value.imag());
            },
            sum);
        if (team.team_rank() == 0) storage(band) = Real(sum);
      });
  wave_space.sum(space, storage.data(), bands.columns);
  std::vector<Real> norms = download(space, head(storage, bands.columns));
  for (Real& norm : norms) norm = std::sqrt(norm);
  return norms;
}

/// Where a column comes from, and what it is multiplied by.
struct Pick {
  int column;
  double scale;
};

template <class Scalar>
void pick_columns(const ExecutionSpace& space, const Columns<Scalar>& from, const Pick* picks,
                  const Columns<Scalar>& to) {
  for_each_element(
      space, "psammos::planewave::pick_columns", to.rows, to.columns,
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t column) {
        to(row, column) = RealOf<Scalar>(picks[column].scale) * from(row, picks[column].column);
      });
}

/// Ones if there are no values.
template <class Scalar>
void set_diagonal(const ExecutionSpace& space, const Columns<Scalar>& matrix,
                  const DeviceArray<RealOf<Scalar>>& values = {}) {
  for_each_element(
      space, "psammos::planewave::set_diagonal", matrix.rows, matrix.columns,
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t column) {
        matrix(row, column) = Scalar(row != column ? 0 : values.size() > 0 ? values(row) : 1);
      });
}

/// Smooth random functions, from the SplitMix64 hash of each element's place.
template <class Real>
void fill_random(const ExecutionSpace& space, const DeviceArray<const Real>& kinetic,
                 std::uint64_t seed, std::int64_t first_row, const Columns<Complex<Real>>& bands) {
  for_each_element(
      space, "psammos::planewave::random_bands", bands.rows, bands.columns,
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t band) {
        std::uint64_t bits =
            ((seed << 52) + (std::uint64_t(band) << 32) + first_row + g + 1) * 0x9E3779B97F4A7C15;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
        bits ^= bits >> 31;
        const Complex<Real> value(Real(std::int32_t(bits)), Real(std::int32_t(bits >> 32)));
        bands(g, band) = value / (Real(1U << 31) * (1 + kinetic(g)));
      });
}

/// With Gamma-only storage, the coefficient of G = 0 is real.
template <class Real>
void make_real(const ExecutionSpace& space, const WaveSpace<Real>& wave_space,
               const Columns<Complex<Real>>& bands) {
  if (!wave_space.gamma_only || wave_space.zero_row < 0) return;
  zero_columns(space, as_scalars<Real>(bands).row_slice(2 * wave_space.zero_row + 1, 1));
}

}  // namespace psammos::planewave::detail
