// The pairs of one species' projectors, and how they couple to harmonics.
#pragma once

#include <memory>
#include <psammos/core/kokkos.hpp>
#include <vector>

namespace psammos::augment {

inline constexpr int max_projector_l = 3;

/// The order and signs of a shell's real harmonics, relative to those of core/harmonics.hpp.
enum class Harmonics {
  /// m = -l, ..., l
  psammos,
  /// m = -l, ..., l, times -1 for m < 0 and (-1)^m otherwise
  sirius,
  /// m = 0, 1, -1, 2, -2, ..., times (-1)^m
  quantum_espresso,
};

/// For i <= j.
KOKKOS_FORCEINLINE_FUNCTION constexpr int pair_index(int i, int j) { return j * (j + 1) / 2 + i; }

/// The integral over the sphere of three of psammos's real harmonics.
double gaunt(int l1, int m1, int l2, int m2, int l3, int m3);

namespace detail {
struct Couplings;
}

/// Projectors run by shell, then by harmonic. Copies share their tables.
class PairTable {
 public:
  /// Takes the l of each radial projector. Blocks.
  PairTable(const ExecutionSpace& space, const std::vector<int>& shells,
            Harmonics harmonics = Harmonics::psammos);

  int projectors() const { return projectors_; }
  int pairs() const { return pair_index(0, projectors_); }
  int radial_pairs() const { return pair_index(0, shells_); }
  /// Twice the projectors' highest.
  int max_l() const { return max_l_; }

  const detail::Couplings& couplings() const { return *couplings_; }

 private:
  int shells_;
  int projectors_ = 0;
  int max_l_ = 0;
  std::shared_ptr<const detail::Couplings> couplings_;
};

}  // namespace psammos::augment
