#include <cmath>
#include <numbers>
#include <psammos/core/error.hpp>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/integers.hpp>
#include <psammos/core/lattice.hpp>

#include "couplings.hpp"

namespace psammos::augment {
namespace {

using detail::Radial;
using detail::Term;

constexpr double four_pi = 4 * std::numbers::pi;

bool couples(int l1, int l2, int l) {
  return std::abs(l1 - l2) <= l && l <= l1 + l2 && (l1 + l2 + l) % 2 == 0;
}

std::vector<std::pair<Index3, double>> monomials_in(int l, int m) {
  const std::vector<double> coefficients = solid_harmonic(l, m);
  std::vector<std::pair<Index3, double>> monomials;
  const double* next = coefficients.data();
  for_monomials_of(l, [&](int i, int j, int k) {
    if (const double coefficient = *next++; coefficient != 0)
      monomials.emplace_back(Index3{i, j, k}, coefficient);
  });
  return monomials;
}

double mean_on_sphere(const Index3& powers) {
  double mean = 1;
  for (int axis = 0, denominator = 3; axis < 3; ++axis) {
    if (powers[axis] % 2 == 1) return 0;
    for (int odd = 1; odd < powers[axis]; odd += 2, denominator += 2)
      mean *= double(odd) / denominator;
  }
  return mean;
}

/// One of the caller's projectors, as a sign times one of psammos's.
struct Projector {
  int shell;
  int l;
  int m;
  int sign;
};

Projector projector_at(int shell, int l, int place, Harmonics harmonics) {
  const int m = harmonics != Harmonics::quantum_espresso ? place - l
                : place % 2 == 1                         ? (place + 1) / 2
                                                         : -place / 2;
  const bool negative = harmonics == Harmonics::sirius && m < 0
                            ? true
                            : harmonics != Harmonics::psammos && m % 2 != 0;
  return {shell, l, m, negative ? -1 : 1};
}

std::vector<Radial> number_channels(const std::vector<int>& shells, detail::Channels& channels) {
  std::vector<Radial> radials;
  for (const int parity : {0, 1}) {
    channels.first_odd = channels.count;
    for (int l = parity; l <= detail::max_l; l += 2) {
      channels.first_radial[l] = int(radials.size());
      for (int j = 0; j < int(shells.size()); ++j) {
        for (int i = 0; i <= j; ++i) {
          if (!couples(shells[i], shells[j], l)) continue;
          radials.push_back({pair_index(i, j), l, channels.count});
          ++channels.radial_count[l];
          channels.count += 2 * l + 1;
        }
      }
    }
    channels.count = round_up(channels.count, detail::channel_tile);
  }
  channels.radial_total = int(radials.size());
  return radials;
}

std::vector<Term> channels_of(const Projector& a, const Projector& b,
                              const std::vector<Radial>& radials) {
  std::vector<Term> terms;
  for (const auto& [pair, l, first_channel] : radials) {
    if (pair != pair_index(a.shell, b.shell)) continue;
    for (int m = -l; m <= l; ++m) {
      const double coefficient = a.sign * b.sign * gaunt(l, m, a.l, a.m, b.l, b.m);
      if (std::abs(coefficient) < 1e-10) continue;
      terms.push_back({first_channel + l + m, (l % 4 < 2 ? four_pi : -four_pi) * coefficient});
    }
  }
  return terms;
}

detail::SparseRows upload_rows(const ExecutionSpace& space,
                               const std::vector<std::vector<Term>>& rows) {
  std::vector<int> starts{0};
  std::vector<Term> terms;
  for (const auto& row : rows) {
    terms.insert(terms.end(), row.begin(), row.end());
    starts.push_back(int(terms.size()));
  }
  return {upload(space, "psammos::augment::term_starts", starts),
          upload(space, "psammos::augment::terms", terms)};
}

}  // namespace

double gaunt(int l1, int m1, int l2, int m2, int l3, int m3) {
  if (!couples(l1, l2, l3)) return 0;
  const auto second = monomials_in(l2, m2);
  const auto third = monomials_in(l3, m3);
  double sum = 0;
  for (const auto& [a, x] : monomials_in(l1, m1)) {
    for (const auto& [b, y] : second) {
      for (const auto& [c, z] : third)
        sum += x * y * z *
               mean_on_sphere({a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2]});
    }
  }
  return four_pi * sum;
}

PairTable::PairTable(const ExecutionSpace& space, const std::vector<int>& shells,
                     Harmonics harmonics)
    : shells_(int(shells.size())) {
  constexpr std::size_t most_shells = 48;
  require(shells.size() <= most_shells, "shells has more than ", most_shells, " entries");
  std::vector<Projector> projectors;
  for (int shell = 0; shell < shells_; ++shell) {
    const int l = shells[shell];
    require(0 <= l && l <= max_projector_l, "shells[", shell, "] is ", l, ", not from 0 to ",
            max_projector_l);
    max_l_ = larger(max_l_, 2 * l);
    for (int place = 0; place <= 2 * l; ++place)
      projectors.push_back(projector_at(shell, l, place, harmonics));
  }
  projectors_ = int(projectors.size());

  detail::Couplings couplings;
  const std::vector<Radial> radials = number_channels(shells, couplings.channels);
  require(couplings.channels.count <= detail::most_channels, "shells has ", projectors_,
          " projectors, which couple to more than ", detail::most_channels, " channels");
  std::vector<std::vector<Term>> by_pair;
  std::vector<std::vector<Term>> by_channel(couplings.channels.count);
  for (int j = 0; j < projectors_; ++j) {
    for (int i = 0; i <= j; ++i) {
      by_pair.push_back(channels_of(projectors[i], projectors[j], radials));
      for (const Term& term : by_pair.back())
        by_channel[term.index].push_back({pair_index(i, j), (i == j ? 1 : 2) * term.coefficient});
    }
  }
  couplings.radials = upload(space, "psammos::augment::radials", radials);
  couplings.channels.radials = couplings.radials.data();
  couplings.channels_of_pair = upload_rows(space, by_pair);
  couplings.pairs_of_channel = upload_rows(space, by_channel);
  couplings_ = std::make_shared<detail::Couplings>(couplings);
}

}  // namespace psammos::augment
