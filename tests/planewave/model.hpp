// Small problems with their dense matrices, built from the formulas and solved by Jacobi's method.
#pragma once

#include <complex>
#include <psammos/planewave/hamiltonian.hpp>

#include "support/checks.hpp"

namespace psammos::test {

using Number = std::complex<double>;

/// Column by column.
struct Dense {
  Dense(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  Number& operator()(std::size_t row, std::size_t column) { return values[row + column * rows]; }
  Number operator()(std::size_t row, std::size_t column) const {
    return values[row + column * rows];
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<Number> values;
};

Dense operator*(const Dense& a, const Dense& b);
Dense adjoint(const Dense& matrix);
Dense identity(std::size_t size);
Dense random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed);
double relative_difference(const Dense& a, const Dense& b);

/// Of h x = e s x, rising.
Numbers eigenvalues_of(Dense h, Dense s);

/// A device copy with `padding` more rows, which hold NaN.
template <class Real>
struct OnDevice {
  explicit OnDevice(const Dense& matrix, std::size_t padding = 3)
      : rows(matrix.rows), whole("bands", rows + padding, matrix.columns) {
    const auto host = Kokkos::create_mirror_view(whole);
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      for (std::size_t row = 0; row < rows + padding; ++row) {
        const Number value = row < rows ? matrix(row, column) : Number(NAN, NAN);
        host(row, column) = planewave::Complex<Real>(Real(value.real()), Real(value.imag()));
      }
    }
    Kokkos::deep_copy(whole, host);
  }

  /// The View without its padding.
  auto view() const {
    return Kokkos::subview(whole, Kokkos::pair<std::size_t, std::size_t>(0, rows), Kokkos::ALL);
  }

  /// Also checks that the padding is untouched.
  Dense read() const {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), whole);
    Dense matrix(rows, whole.extent(1));
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      for (std::size_t row = 0; row < rows; ++row)
        matrix(row, column) = {host(row, column).real(), host(row, column).imag()};
      if (whole.extent(0) > rows) REQUIRE(std::isnan(host(rows, column).real()));
    }
    return matrix;
  }

  std::size_t rows;
  planewave::BandView<Real> whole;
};

template <class Real>
DeviceArray<Real> on_device(const Numbers& numbers) {
  return upload(ExecutionSpace(), "numbers", std::vector<Real>(numbers.begin(), numbers.end()));
}

template <class Real>
Numbers on_host(const DeviceArray<Real>& numbers) {
  const auto copy = download(ExecutionSpace(), numbers);
  return {copy.begin(), copy.end()};
}

/// Five atoms of three species, with shells up to f, in a triclinic cell.
struct Model {
  enum class Kind { k_point, k_zero, gamma_only };
  Model(Kind kind, bool ultrasoft, double cutoff = 3);

  template <class Policy>
  planewave::Hamiltonian<Policy> hamiltonian(const planewave::Options& options = {}) const {
    const ExecutionSpace space;
    planewave::Hamiltonian<Policy> result(space, waves, grid, options);
    result.set_potential(space, on_device<typename Policy::Storage>(potential));
    result.set_atoms(space, atoms);
    result.set_couplings(space, d, q);
    return result;
  }

  /// Random, and real at G = 0 with Gamma-only storage.
  Dense random_bands(std::size_t count) const;

  // Not for Gamma-only storage.
  Dense projectors() const;
  Dense h() const;
  Dense s() const;

  planewave::PlaneWaves waves;
  Index3 grid;
  Numbers potential;
  planewave::Atoms atoms;
  Numbers d;
  Numbers q;
};

/// Bands in Gamma-only storage, written out for all the plane waves of `whole`.
Dense unfold(const Dense& bands, const planewave::PlaneWaves& half,
             const planewave::PlaneWaves& whole);

}  // namespace psammos::test
