// A channel is q_l(|G|) Y_lm(G) for one pair of radial projectors. Each Q_ij is a short sum of
// channels, times 1 for even l and -i for odd l. The kernels work on channels, of which there are
// fewer than pairs and which cost one product each.
#pragma once

#include <psammos/augment/pairs.hpp>

namespace psammos::augment::detail {

inline constexpr int max_l = 2 * max_projector_l;

/// The channels of even l, and then those of odd l, are padded to multiples of this.
inline constexpr int channel_tile = PSAMMOS_ENABLE_TUNED_KERNELS != 0 ? 16 : 6;
inline constexpr int most_channels = 1152;

/// A radial pair with an l that it couples to. Its channels run by m.
struct Radial {
  int pair;
  int l;
  int first_channel;
};

struct Channels {
  int radial_count[max_l + 1];
  int first_radial[max_l + 1];
  int radial_total;
  int first_odd;
  int count;
  /// Those of an l lie together.
  const Radial* radials;
};

struct Term {
  int index;
  double coefficient;
};

struct SparseRows {
  /// The sum over a row of coefficient value(index).
  template <class Value>
  KOKKOS_FUNCTION double sum(std::int64_t row, const Value& value) const {
    double total = 0;
    for (int t = starts(row); t < starts(row + 1); ++t)
      total += terms(t).coefficient * value(terms(t).index);
    return total;
  }

  DeviceArray<const int> starts;
  DeviceArray<const Term> terms;
};

struct Couplings {
  Channels channels{};
  DeviceArray<const Radial> radials;
  /// The coefficients hold 4 pi and the sign of (-i)^l.
  SparseRows channels_of_pair;
  /// Its transpose, with i != j counted twice.
  SparseRows pairs_of_channel;
};

}  // namespace psammos::augment::detail
