// Random groups, with their centres from plain sums in extended precision.
#pragma once

#include <numeric>
#include <psammos/md_reduce/restraints.hpp>

#include "support/checks.hpp"

namespace psammos::test::md {

using namespace md_reduce;

template <class T, class Layout = Kokkos::LayoutLeft>
using Table = Kokkos::View<T**, Layout, MemorySpace>;

template <class T, class Layout = Kokkos::LayoutLeft, class Element>
Table<T, Layout> table_of(int rows, const Element& element) {
  Table<T, Layout> table("table", rows, 3);
  const auto host = Kokkos::create_mirror_view(table);
  for (int i = 0; i < 3 * rows; ++i) host(i / 3, i % 3) = T(element(i / 3, i % 3));
  Kokkos::deep_copy(table, host);
  return table;
}

template <class T, class Element>
DeviceArray<T> array_of(int size, const Element& element) {
  std::vector<T> values(size);
  for (int i = 0; i < size; ++i) values[i] = T(element(i));
  return upload({}, "array", values);
}

inline Numbers numbers_in(const std::vector<Centre>& centres) {
  Numbers numbers;
  for (const Centre& centre : centres)
    numbers.insert(numbers.end(), {centre.position[0], centre.position[1], centre.position[2],
                                   centre.mass / 1000});
  return numbers;
}

/// Overlapping groups in a triclinic cell, drifted by about `drift` cells.
struct System {
  System(const std::vector<int>& sizes, int atom_count, int drift = 0)
      : count(atom_count), wrapped(random_numbers(std::size_t{3} * count, 1)) {
    for (const double u : random_numbers(wrapped.size(), 2)) images.push_back(drift + int(2 * u));
    for (const int size : sizes) offsets.push_back(offsets.back() + size);
    for (const double u : random_numbers(offsets.back(), 3))
      indices.push_back(int(std::abs(u) * count) % count);
  }

  static float mass(int atom) { return 1 + 0.25F * float(atom % 13); }
  int image(int atom, int axis) const { return images[3 * atom + axis]; }
  double position(int atom, int axis) const { return 3 * wrapped[3 * atom + axis]; }

  long double unwrapped(int atom, int axis) const {
    long double sum = position(atom, axis);
    for (int edge = 0; edge < 3; ++edge)
      sum += static_cast<long double>(image(atom, edge)) * cell[edge][axis];
    return sum;
  }

  template <class Value>
  long double mean(std::size_t group, const Value& value) const {
    long double sum = 0;
    for (auto i = offsets[group]; i < offsets[group + 1]; ++i)
      sum += mass(indices[i]) * value(indices[i]);
    return sum / mass_of(group);
  }

  double mass_of(std::size_t group) const {
    return std::accumulate(&indices[offsets[group]], indices.data() + offsets[group + 1], 0.0,
                           [](double sum, int atom) { return sum + mass(atom); });
  }

  std::vector<Centre> centres() const {
    std::vector<Centre> result(offsets.size() - 1);
    for (std::size_t g = 0; g < result.size(); ++g) {
      for (int axis = 0; axis < 3; ++axis)
        result[g].position[axis] = double(mean(g, [&](int atom) { return unwrapped(atom, axis); }));
      result[g].mass = mass_of(g);
    }
    return result;
  }

  Groups groups(const GroupOptions& options = {}) const {
    return {{}, offsets, upload({}, "indices", indices), options};
  }

  /// Valid until the next call.
  Atoms atoms() {
    positions = table_of<double>(count, [&](int atom, int axis) { return position(atom, axis); });
    counts = table_of<int>(count, [&](int atom, int axis) { return image(atom, axis); });
    masses = array_of<double>(count, mass);
    return {positions, masses, {ImageSign::lammps, counts}, Lattice(cell)};
  }

  int count;
  Matrix3 cell{{{7.1, 0.2, -0.3}, {1.3, 8.2, 0.4}, {-2.1, 1.7, 9.3}}};
  Numbers wrapped;
  std::vector<int> images;
  std::vector<std::int64_t> offsets{0};
  std::vector<int> indices;
  Table<double> positions;
  Table<int> counts;
  DeviceArray<double> masses;
};

}  // namespace psammos::test::md
