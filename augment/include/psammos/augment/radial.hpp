#pragma once

#include <psammos/augment/operator.hpp>
#include <psammos/planewave/radial.hpp>

namespace psammos::augment {

/// The l of each of the file's radial projectors.
std::vector<int> shells_of(const planewave::Pseudopotential& pseudo);

/// q_l,ij(q), the integral of r^2 Q_l,ij(r) j_l(q r), tabulated up to `q_max`.
class RadialTables {
 public:
  RadialTables(const planewave::Pseudopotential& pseudo, double q_max);

  /// At these lengths, which the tables must reach. Empty for a norm-conserving potential. Blocks.
  RadialIntegrals values(const ExecutionSpace& space, const std::vector<double>& lengths) const {
    return on_shells(space, lengths, false);
  }
  RadialIntegrals slopes(const ExecutionSpace& space, const std::vector<double>& lengths) const {
    return on_shells(space, lengths, true);
  }

 private:
  RadialIntegrals on_shells(const ExecutionSpace& space, const std::vector<double>& lengths,
                            bool slopes) const;

  int radial_pairs_;
  int momenta_ = 0;
  /// By pair, then l. Empty where the pair does not couple to l.
  std::vector<planewave::RadialTable> tables_;
};

}  // namespace psammos::augment
