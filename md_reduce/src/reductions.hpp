// The sums over a group's atoms.
#pragma once

#include "group_state.hpp"

namespace psammos::md_reduce::detail {

/// Each choice of type lies outside a batch, so that its loads are all under way at once.
struct AtomLoader {
  /// Masses are zero for the members that are not there.
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Members<N>& members, Vector3 (&positions)[N],
                                        double (&masses)[N]) const {
    int atom[N];
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      atom[i] = indices != nullptr ? indices[members.at(i)] : int(members.at(i));
    });
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      for (int axis = 0; axis < 3; ++axis)
        positions[i][axis] = atoms.positions.first[axis][atom[i] * atoms.positions.stride];
      masses[i] = mass_of(atoms.masses, atom[i]);
    });
    using Kind = Images::Kind;
    const Kind kind = atoms.images.kind;
    if (kind == Kind::int8) {
      unwrap<std::int8_t>(atom, positions);
    } else if (kind == Kind::packed32) {
      unwrap_packed<std::uint32_t, 10>(atom, positions);
    } else if (kind == Kind::int32) {
      unwrap<std::int32_t>(atom, positions);
    } else if (kind == Kind::packed64) {
      unwrap_packed<std::uint64_t, 21>(atom, positions);
    } else if (kind == Kind::int16) {
      unwrap<std::int16_t>(atom, positions);
    } else if (kind == Kind::int64) {
      unwrap<std::int64_t>(atom, positions);
    }
    Members<N>::for_each([&](int i)
                             PSAMMOS_INLINE_LAMBDA { masses[i] = members.has(i) ? masses[i] : 0; });
  }

  template <class Count, int N>
  KOKKOS_FORCEINLINE_FUNCTION void unwrap(const int (&atom)[N], Vector3 (&positions)[N]) const {
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      for (int axis = 0; axis < 3; ++axis) {
        const Count count =
            static_cast<const Count*>(atoms.images.first[axis])[atom[i] * atoms.images.stride];
        positions[i] = add(positions[i], steps[axis], double(count));
      }
    });
  }

  template <class Word, int Bits, int N>
  KOKKOS_FORCEINLINE_FUNCTION void unwrap_packed(const int (&atom)[N],
                                                 Vector3 (&positions)[N]) const {
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      const Word word =
          static_cast<const Word*>(atoms.images.first[0])[atom[i] * atoms.images.stride];
      for (int axis = 0; axis < 3; ++axis) {
        const int count = int((word >> (Bits * axis)) & ((1 << Bits) - 1)) - (1 << (Bits - 1));
        positions[i] = add(positions[i], steps[axis], count);
      }
    });
  }

  Atoms atoms;
  const int* indices;
  /// The lattice vectors with the images' sign.
  Matrix3 steps;
};

struct CentreSums {
  static constexpr int width = 4;

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void add(int /*group*/, const Members<N>& members,
                                       Sums<width>& sums) const {
    Vector3 positions[N];
    double masses[N];
    loader.load(members, positions, masses);
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      for (int axis = 0; axis < 3; ++axis) sums.values[axis] += masses[i] * positions[i][axis];
      // A negative mass makes the group fail. Such sums can cancel to rounding, and have no radius.
      sums.values[3] += masses[i] < 0 ? -HUGE_VAL : masses[i];
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(int group, const Sums<width>& sums) const {
    const double mass = sums.values[3];
    // Dividing by zero would trap in some host programs.
    const double inverse =
        inverse_masses != nullptr ? inverse_masses[group] : 1 / (mass > 0 ? mass : 1);
    Centre centre{{inverse * sums.values[0], inverse * sums.values[1], inverse * sums.values[2]},
                  mass};
    // An ordered comparison would trap on a NaN, in whichever thread took the group.
    if (!(mass > 0 && inverse > 0 && std::isfinite(dot(centre.position, centre.position) + mass))) {
      centre = {};
      *fault = group + 1;
    }
    centres[group] = centre;
    if (host_visible != nullptr) host_visible[group] = centre;
  }

  AtomLoader loader;
  const double* inverse_masses;
  Centre* centres;
  Centre* host_visible;
  volatile int* fault;
};

/// About the centre, since the mean square about the origin would lose a distant group's digits.
struct GyrationSums {
  static constexpr int width = 6;

  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void add(int group, const Members<N>& members,
                                       Sums<width>& sums) const {
    const Vector3 centre = centres[group].position;
    Vector3 positions[N];
    double masses[N];
    loader.load(members, positions, masses);
    Members<N>::for_each([&](int i) PSAMMOS_INLINE_LAMBDA {
      const Vector3 d = psammos::add(positions[i], centre, -1);
      for (int axis = 0; axis < 3; ++axis) {
        sums.values[axis] += masses[i] * d[axis] * d[axis];
        sums.values[3 + axis] += masses[i] * d[axis / 2] * d[axis == 0 ? 1 : 2];
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(int group, const Sums<width>& sums) const {
    const double mass = centres[group].mass;
    Gyration gyration{};
    if (mass > 0) {
      const double inverse = inverse_masses != nullptr ? inverse_masses[group] : 1 / mass;
      for (int i = 0; i < width; ++i) gyration.tensor[i] = inverse * sums.values[i];
      gyration.radius = std::sqrt(gyration.tensor[0] + gyration.tensor[1] + gyration.tensor[2]);
    }
    gyrations[group] = gyration;
  }

  AtomLoader loader;
  const double* inverse_masses;
  const Centre* centres;
  Gyration* gyrations;
};

/// Stops short of `finish`, so that the sums of other ranks can be added first.
template <class Reduction>
struct Unfinished : Reduction {
  using Own = Sums<Reduction::width>;

  KOKKOS_FORCEINLINE_FUNCTION void finish(int group, const Own& sums) const {
    by_group[group] = sums;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t group) const {
    Reduction::finish(int(group), by_group[group]);
  }

  Own* by_group;
};

}  // namespace psammos::md_reduce::detail
