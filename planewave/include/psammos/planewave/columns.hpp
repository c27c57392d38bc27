#pragma once

#include <psammos/core/error.hpp>
#include <psammos/core/kokkos.hpp>
#include <psammos/core/precision.hpp>
#include <type_traits>

namespace psammos::planewave {

template <class Real>
using Complex = Kokkos::complex<Real>;

/// A View of the shape that psammos takes: (plane wave, band).
template <class Real>
using BandView = Kokkos::View<Complex<Real>**, Kokkos::LayoutLeft, MemorySpace>;

/// A matrix in device memory that it does not own, with each column contiguous. Any such View
/// converts to this: const, unmanaged, padded or sliced. One of rank 1 is a single column.
template <class T>
struct Columns {
  Columns() = default;
  KOKKOS_FUNCTION Columns(T* first, std::int64_t row_count, std::int64_t column_count,
                          std::int64_t column_stride)
      : data(first), rows(row_count), columns(column_count), stride(column_stride) {}

  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, T*>>>
  KOKKOS_FUNCTION Columns(const Columns<Other>& other)
      : Columns(other.data, other.rows, other.columns, other.stride) {}

  template <class... Properties>
  Columns(const Kokkos::View<Properties...>& view)
      : Columns(view.data(), view.extent(0), 1, view.extent(0)) {
    using View = Kokkos::View<Properties...>;
    static_assert(int(View::traits::rank) == 1 || int(View::traits::rank) == 2);
    if constexpr (int(View::traits::rank) == 2) {
      columns = view.extent(1);
      if (columns > 1) stride = view.stride(1);
    }
    static_assert(
        Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible);
    require(rows <= 1 || columns == 0 || view.stride(0) == 1, "the View '", view.label(),
            "' must have contiguous columns, as with LayoutLeft");
  }

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(std::int64_t row, std::int64_t column) const {
    return data[row + column * stride];
  }

  Columns slice(std::int64_t first, std::int64_t count) const {
    return {data + first * stride, rows, count, stride};
  }
  Columns row_slice(std::int64_t first, std::int64_t count) const {
    return {data + first, count, columns, stride};
  }

  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;
};

// The types that go with a precision policy. FFT grids are in its Compute type.
template <class Policy>
using Bands = Columns<Complex<typename Policy::Storage>>;
template <class Policy>
using ConstBands = Columns<const Complex<typename Policy::Storage>>;
template <class Policy>
using Reals = DeviceArray<const typename Policy::Storage>;
template <class Policy>
using FftGrids = Columns<Complex<typename Policy::Compute>>;

}  // namespace psammos::planewave
