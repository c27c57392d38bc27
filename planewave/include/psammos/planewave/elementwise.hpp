// Loops over matrices, and checks of their shapes.
#pragma once

#include <psammos/core/integers.hpp>
#include <psammos/planewave/columns.hpp>

namespace psammos::planewave {

/// A CPU job is a stretch of a column, so that the inner loop vectorises. A GPU job is one element.
template <class Body>
struct ElementLoop {
  static constexpr std::int64_t threads = on_gpu ? 128 : 1;
  static constexpr std::int64_t stretch = on_gpu ? threads : 4096;

  KOKKOS_FUNCTION void operator()(std::int64_t job) const {
    // No memory holds 2^32 stretches, and a GPU divides 32-bit numbers much faster.
    const auto index = std::uint32_t(job / threads);
    const std::uint32_t column = index / std::uint32_t(stretches);
    const std::int64_t first = (index - column * stretches) * stretch;
    const std::int64_t end = smaller(first + stretch, rows);
    for (std::int64_t row = first + job % threads; row < end; row += threads) body(row, column);
  }

  std::int64_t rows;
  std::int64_t stretches;
  Body body;
};

/// Calls body(row, column).
template <class Body>
void for_each_element(const ExecutionSpace& space, const char* label, std::int64_t rows,
                      std::int64_t columns, const Body& body) {
  using Loop = ElementLoop<Body>;
  const std::int64_t stretches = divide_up(rows, Loop::stretch);
  Kokkos::parallel_for(label, Range(space, 0, stretches * columns * Loop::threads),
                       Loop{rows, stretches, body});
}

// Not lambdas: nvcc's break when two source files share one through a header.
template <class From, class To>
struct CopyElement {
  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t column) const {
    to(row, column) = To(from(row, column));
  }
  Columns<From> from;
  Columns<To> to;
};

template <class T>
struct ZeroElement {
  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t column) const {
    matrix(row, column) = T(0);
  }
  Columns<T> matrix;
};

/// Converts `from` into the same rows and columns of `to`.
template <class From, class To>
void copy_columns(const ExecutionSpace& space, const Columns<From>& from, const Columns<To>& to) {
  for_each_element(space, "psammos::planewave::copy", from.rows, from.columns,
                   CopyElement<From, To>{from, to});
}

template <class T>
void zero_columns(const ExecutionSpace& space, const Columns<T>& matrix) {
  if (matrix.stride == matrix.rows) {
    return Kokkos::deep_copy(space,
                             DeviceArray<char>(reinterpret_cast<char*>(matrix.data),
                                               matrix.rows * matrix.columns * sizeof(T)),
                             0);
  }
  for_each_element(space, "psammos::planewave::zero", matrix.rows, matrix.columns,
                   ZeroElement<T>{matrix});
}

/// The start of `storage` as a matrix with no padding.
template <class T, class Stored>
Columns<T> matrix_in(const DeviceArray<Stored>& storage, std::int64_t rows, std::int64_t columns) {
  return {reinterpret_cast<T*>(storage.data()), rows, columns, rows};
}

/// The first `rows` rows of an argument that must have at least those, and exactly `columns`
/// columns.
template <class T>
Columns<T> checked(const Columns<T>& matrix, const char* name, std::int64_t rows,
                   std::int64_t columns) {
  require(matrix.columns == columns, name, " has ", matrix.columns, " columns but needs ", columns);
  require(matrix.rows >= rows || columns == 0, name, " has ", matrix.rows, " rows but needs ",
          rows);
  return matrix.row_slice(0, rows);
}

}  // namespace psammos::planewave
