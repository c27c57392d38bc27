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

  /// Keeps a compiler from working out the harmonics of every l ahead of a loop, which spills them.
  KOKKOS_FORCEINLINE_FUNCTION void hide_direction() {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+d"(direction[0]), "+d"(direction[1]), "+d"(direction[2]));
#endif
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

  KOKKOS_FORCEINLINE_FUNCTION Pack at(const Radial& radial, const Point& point) const {
    const double* row = data + radial.pair * strides[0] + radial.l * strides[1];
    return make_pack([&](int lane) { return row[point.shell[lane] * strides[2]]; });
  }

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

  /// The r-th of those with this l.
  KOKKOS_FORCEINLINE_FUNCTION const Radial& radial_of(int l, int r) const {
    return channels.radials[channels.first_radial[l] + r];
  }

  /// Calls body(Fixed<l>, first channel, q with dq/d|G| if asked for) for one of `parts` shares of
  /// the radials. Several are loaded before the first is used, to hide the latency.
  template <bool WithSlopes, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_radial_share(Point& point, int part, int parts,
                                                    const Body& body) const {
    constexpr int batch = !on_gpu ? 1 : WithSlopes ? 4 : 7;
    const int total = channels.radial_total;
    for (int first = part; first < total; first += batch * parts) {
      Sloped<Pack> waiting[batch + 1] = {};
      for_up_to(Fixed<batch - 1>{}, [&](int i) PSAMMOS_INLINE_LAMBDA {
        const Radial& radial = channels.radials[smaller(first + i * parts, total - 1)];
        waiting[i] = {values.at(radial, point), WithSlopes ? slopes.at(radial, point) : Pack{}};
      });
      for (int r = first; r < smaller(total, first + batch * parts); r += parts) {
        const Radial radial = channels.radials[r];
        point.hide_direction();
        with_fixed<0, max_l>(radial.l, [&](auto l) PSAMMOS_INLINE_LAMBDA {
          body(l, radial.first_channel, waiting[0]);
        });
        for_up_to(Fixed<batch - 1>{},
                  [&](int i) PSAMMOS_INLINE_LAMBDA { waiting[i] = waiting[i + 1]; });
      }
    }
  }

  /// Calls put(channel, value) for such a share.
  template <class Put>
  KOKKOS_FORCEINLINE_FUNCTION void for_channels(Point& point, int part, int parts,
                                                const Put& put) const {
    for_radial_share<false>(point, part, parts,
                            [&](auto l, int first_channel, const Sloped<Pack>& q)
                                PSAMMOS_INLINE_LAMBDA {
                                  Pack harmonics[2 * decltype(l){} + 1];
                                  harmonics_of(l, point.direction, harmonics);
                                  for_up_to(l + l, [&](int m) PSAMMOS_INLINE_LAMBDA {
                                    put(first_channel + m, q.value * harmonics[m]);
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
        team.team_scratch(int{level}).get_shmem_aligned(bytes() - alignment, alignment));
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
