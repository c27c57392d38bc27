#pragma once

#include <psammos/md_reduce/groups.hpp>

namespace psammos::md_reduce {

/// E = stiffness (|d| - length)^2 / 2 with d = centre(b) - centre(a) - offset, and no minimum
/// image. Where d is zero, so is the force.
struct Spring {
  /// As `b`, ties group a to the point `offset`: d = offset - centre(a).
  static constexpr int point = -1;

  int a;
  int b;
  double stiffness;
  Vector3 offset{};
  double length = 0;
};

struct SpringResult {
  double energy;
  /// |d|
  double distance;
  Vector3 force_on_a;
};

struct RestraintTotals {
  double energy;
  /// Element (i, j) sums r_i f_j over both ends of each spring; a point counts as an end.
  Matrix3 virial;
};

/// Harmonic restraints between centres. Each group shares its force out by mass.
class Restraints {
 public:
  /// Shares the state of `groups`, and so follows its members and ranks. Blocks.
  Restraints(const ExecutionSpace& space, const Groups& groups, const std::vector<Spring>& springs);

  /// Computes the centres and adds to `forces`, in three launches. On one rank, blocks only in the
  /// first call after the members or indices were set.
  void apply(const ExecutionSpace& space, const Atoms& atoms, const Triples<double>& forces);

  DeviceArray<const SpringResult> springs() const;
  /// One element.
  DeviceArray<const RestraintTotals> totals() const;

  /// Copies that block.
  std::vector<SpringResult> host_springs(const ExecutionSpace& space) const;
  RestraintTotals host_totals(const ExecutionSpace& space) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace psammos::md_reduce
