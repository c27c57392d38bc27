// Evaluates a species' channels, for one pack of G at a time.
#pragma once

#include <psammos/augment/operator.hpp>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/phase.hpp>
#include <psammos/planewave/elementwise.hpp>

#include "couplings.hpp"

namespace psammos::augment::detail {

using Value = planewave::Complex<double>;

/// Lanes past the last G repeat it, with no weight.
struct Point {
  KOKKOS_FORCEINLINE_FUNCTION Phase phase(const Vector3& position_in_turns) const {
    return phase_of(g[0] * position_in_turns[0] + g[1] * position_in_turns[1] +
                    g[2] * position_in_turns[2]);
  }

  /// An index known only at run time would push the point out of a GPU's registers.
  KOKKOS_FORCEINLINE_FUNCTION Pack along(int axis) const {
    return axis == 0 ? g[0] : axis == 1 ? g[1] : g[2];
  }

  Pack g[3];
  /// 0 at G = 0, and 1 elsewhere.
  Pack off_zero;
  /// G / |G|, and the z axis at G = 0.
  Pack direction[3];
  /// How many G each stands for.
  Pack weight;
  std::int64_t index[pack_size];
  int shell[pack_size];
};

struct RadialView {
  RadialView() = default;
  /// Throws, naming the argument, if the View is too small.
  RadialView(const RadialIntegrals& view, const char* name, const PairTable& pairs,
             const GVectors& g);

  const double* data = nullptr;
  std::int64_t strides[3] = {};
};

struct Source {
  Source(const PairTable& pairs, const GVectors& g, const RadialView& radial_values,
         const RadialView& radial_slopes = {})
      : channels(pairs.couplings().channels),
        vectors(g.cartesian()),
        shell_of(g.shell_of().data()),
        half_sphere(g.sphere() == Sphere::half),
        values(radial_values),
        slopes(radial_slopes) {}

  KOKKOS_FUNCTION std::int64_t packs() const {
    return divide_up<std::int64_t>(vectors.columns, pack_size);
  }

  KOKKOS_FORCEINLINE_FUNCTION Point point_at(std::int64_t first) const {
    Point point;
    for (int lane = 0; lane < pack_size; ++lane) {
      point.index[lane] = smaller(first + lane, vectors.columns - 1);
      point.shell[lane] = shell_of[point.index[lane]];
    }
    Pack square{};
    for (int axis = 0; axis < 3; ++axis) {
      point.g[axis] = make_pack([&](int lane) { return vectors(axis, point.index[lane]); });
      square += point.g[axis] * point.g[axis];
    }
    const Pack at_zero = map_pack(square, [](double s) { return s == 0 ? 1.0 : 0.0; });
    const Pack inverse = 1 / map_pack(square + at_zero, [](double s) { return std::sqrt(s); });
    for (int axis = 0; axis < 3; ++axis) point.direction[axis] = point.g[axis] * inverse;
    point.direction[2] += at_zero;
    point.off_zero = 1 - at_zero;
    point.weight = make_pack([&](int lane) { return first + lane < vectors.columns ? 1.0 : 0.0; });
    if (half_sphere) point.weight *= 2 - at_zero;
    return point;
  }

  /// Calls body(Fixed<l>) for each l in use.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_l(const Body& body) const {
    for_up_to(Fixed<max_l>{}, [&](auto l) PSAMMOS_INLINE_LAMBDA {
      if (channels.radial_count[l] > 0) body(l);
    });
  }

  /// Of the r-th radial pair that couples to l.
  KOKKOS_FORCEINLINE_FUNCTION Pack radial(const RadialView& view, const Point& point, int l,
                                          int r) const {
    const double* row = view.data + l * view.strides[1] +
                        channels.radial_pairs[channels.first_radial[l] + r] * view.strides[0];
    return make_pack([&](int lane) { return row[point.shell[lane] * view.strides[2]]; });
  }

  KOKKOS_FORCEINLINE_FUNCTION int first_channel(int l, int r) const {
    return channels.first_channel[l] + r * (2 * l + 1);
  }

  /// Calls body(r) for one of `parts` shares of the radial pairs that couple to l.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_share(int l, int part, int parts, const Body& body) const {
    for (int r = wrap(part - channels.first_radial[l], parts); r < channels.radial_count[l];
         r += parts)
      body(r);
  }

  /// Writes one of `parts` shares of the channels.
  KOKKOS_FORCEINLINE_FUNCTION void write_channels(const Point& point, int part, int parts,
                                                  Pack* row) const {
    for_each_l([&](auto l) PSAMMOS_INLINE_LAMBDA {
      Pack harmonics[2 * decltype(l){} + 1];
      harmonics_of(l, point.direction, harmonics);
      for_share(l, part, parts, [&](int r) PSAMMOS_INLINE_LAMBDA {
        const Pack q = radial(values, point, l, r);
        for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
          row[first_channel(l, r) + m] = q * harmonics[m];
        });
      });
    });
  }

  Channels channels;
  Columns<const double> vectors;
  const int* shell_of;
  bool half_sphere;
  RadialView values;
  RadialView slopes;
};

/// A team's rows of packs, one row per pack of G.
struct Tile {
  static constexpr int level = on_gpu ? 0 : 1;
  static constexpr int alignment = 2 * sizeof(Pack);

  /// As many G as fit. An odd number of pairs per row spreads a column over the banks.
  explicit Tile(int width) : pitch(round_up(width + 2, 4) - 2) {
    // Kokkos gives a CUDA team 48 KB, and keeps a little of that.
    const std::size_t limit = smaller<std::size_t>(scratch_budget(0), 44 << 10);
    while (on_gpu && rows > 4 && bytes() > limit) rows /= 2;
  }

  KOKKOS_FUNCTION std::size_t bytes() const { return sizeof(Pack) * rows * pitch + alignment; }

  template <class Member>
  KOKKOS_FUNCTION Pack* claim(const Member& team) const {
    return static_cast<Pack*>(
        team.team_scratch(level).get_shmem_aligned(bytes() - alignment, alignment));
  }

  /// Calls body(row, part, parts), with the team's threads sharing each row.
  template <class Member, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void share_rows(const Member& team, const Body& body) const {
    const int parts = larger(1, team.team_size() / rows);
    for (int job = team.team_rank(); job < rows * parts; job += team.team_size())
      body(job % rows, job / rows, parts);
  }

  int pitch;
  int rows = on_gpu ? 32 : 64 / pack_size;
};

}  // namespace psammos::augment::detail
