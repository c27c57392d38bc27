#include <algorithm>
#include <array>
#include <numbers>
#include <psammos/core/integers.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/core/neighbours.hpp>
#include <psammos/grid/builder.hpp>
#include <utility>

#include "validation.hpp"

namespace psammos::grid {
namespace {

using std::numbers::pi;

/// A bound on every function's share of one primitive: sum of bounds[l] r^l exp(-exponent r^2).
struct Envelope {
  int set;
  int primitive;
  double exponent;
  int l_max;
  std::array<double, max_angular_momentum + 1> bounds{};

  double polynomial(double r) const {
    double sum = 0;
    for (int l = l_max; l >= 0; --l) sum = sum * r + bounds[l];
    return sum;
  }
};

std::vector<Envelope> envelopes_of(const BasisSet& basis) {
  std::vector<Envelope> envelopes;
  for (int s = 0; s < int(basis.sets.size()); ++s) {
    const ShellSet& set = basis.sets[s];
    for (int p = 0; p < int(set.exponents.size()); ++p) {
      Envelope envelope{s, p, set.exponents[p], set.l_max};
      require(envelope.exponent > 0, "basis_sets: the builder needs positive exponents");
      for (int f = 0; f < set.function_count; ++f) {
        const double* weights =
            &set.contraction[(f * set.exponents.size() + p) * monomials_up_to(set.l_max)];
        for (int l = set.l_min; l <= set.l_max; ++l) {
          double sum = 0;
          for (int m = monomials_up_to(l - 1); m < monomials_up_to(l); ++m)
            sum += std::abs(weights[m]);
          envelope.bounds[l] = std::max(envelope.bounds[l], sum);
        }
      }
      if (envelope.polynomial(1) > 0) envelopes.push_back(envelope);
    }
  }
  return envelopes;
}

/// The distance from their product's centre beyond which the bound on two primitives is below
/// `accuracy`, or 0 if it is so everywhere.
double product_radius(const Envelope& a, const Envelope& b, double distance, double accuracy) {
  const double exponent = a.exponent + b.exponent;
  const double to_a = distance * b.exponent / exponent;
  const double to_b = distance - to_a;
  const auto next = [&](double r) {
    const double size = a.polynomial(r + to_a) * b.polynomial(r + to_b) / accuracy;
    return std::sqrt(std::max(0.0, std::log(size) / exponent - to_a * to_b));
  };
  // From above the root this iteration stays above it, so it may stop at any time.
  double radius = std::sqrt(100 / exponent);
  while (next(radius) > radius) radius *= 2;
  for (int step = 0; step < 4 && radius > 0; ++step) radius = next(radius);
  return radius;
}

/// The distance beyond which two primitives make no task.
double product_range(const Envelope& a, const Envelope& b, double accuracy) {
  double near = 0;
  double far = std::sqrt(1 / a.exponent + 1 / b.exponent);
  while (product_radius(a, b, far, accuracy) > 0) near = std::exchange(far, 2 * far);
  for (int step = 0; step < 10; ++step) {
    const double middle = (near + far) / 2;
    (product_radius(a, b, middle, accuracy) > 0 ? near : far) = middle;
  }
  return far;
}

void check(const BuildOptions& options) {
  const auto at_least = [](double value, double least) {
    return std::isfinite(value) && value >= least;
  };
  constexpr double tiny = 1e-30;
  require(at_least(options.cutoff, tiny), "cutoff must be positive and finite");
  require(at_least(options.relative_cutoff, tiny), "relative_cutoff must be positive and finite");
  require(at_least(options.progression, 1), "progression must be finite and at least 1");
  require(at_least(options.accuracy, tiny) && options.accuracy < 1, "accuracy must be from ", tiny,
          " to below 1");
  require(options.level_count >= 1 && std::size_t(options.level_count) <= detail::max_levels,
          "level_count must be from 1 to ", detail::max_levels);
  const auto [fewest, most] =
      std::minmax({options.finest_points[0], options.finest_points[1], options.finest_points[2]});
  require((fewest == 0 && most == 0) || (fewest > 0 && most <= detail::max_axis_points),
          "finest_points must be all zero, or all from 1 to ", detail::max_axis_points);
}

/// The levels with their cut-offs.
struct Ladder {
  Ladder(const Lattice& cell, const BuildOptions& options) {
    const bool given = options.finest_points[0] > 0;
    double cutoff = given ? HUGE_VAL : options.cutoff;
    for (int axis = 0; given && axis < 3; ++axis) {
      cutoff =
          std::min(cutoff, std::pow(pi * options.finest_points[axis] / norm(cell[axis]), 2) / 2);
    }
    for (int l = 0; l < options.level_count; ++l, cutoff /= options.progression) {
      Level level;
      for (int axis = 0; axis < 3; ++axis) {
        const double waves = std::floor(norm(cell[axis]) * std::sqrt(2 * cutoff) / (2 * pi));
        require(given || 2 * waves < detail::max_axis_points, "cutoff and cell ask for more than ",
                detail::max_axis_points, " points along one axis");
        const int wanted = fft_size(2 * int(waves) + 1);
        const int finest = options.finest_points[axis];
        level.points[axis] = !given ? wanted : l == 0 ? finest : std::min(wanted, finest);
        level.step[axis] = add({0, 0, 0}, cell[axis], 1.0 / level.points[axis]);
      }
      level.local_points = level.points;
      levels.push_back(level);
      cutoffs.push_back(cutoff);
    }
  }

  int level_for(double needed_cutoff) const {
    int level = 0;
    while (level + 1 < int(cutoffs.size()) && cutoffs[level + 1] >= needed_cutoff) ++level;
    return level;
  }

  std::vector<Level> levels;
  std::vector<double> cutoffs;
};

struct PrimitivePair {
  Envelope a;
  Envelope b;
  int level;
  double range;
};

/// For each two kinds, their pairs of primitives, the farthest-reaching first.
class PairTable {
 public:
  PairTable(const System& system, const Lattice& cell, const Ladder& ladder,
            const BuildOptions& options)
      : kinds_(system.basis_sets.size()), pairs_(kinds_ * kinds_) {
    std::vector<double> atoms(kinds_);
    for (const int kind : system.kinds) ++atoms[kind];
    double expected_tasks = 0;
    for (std::size_t entry = 0; entry < pairs_.size(); ++entry) {
      const double atom_pairs = atoms[entry / kinds_] * atoms[entry % kinds_] / 2;
      if (atom_pairs == 0) continue;
      const auto envelopes_b = envelopes_of(system.basis_sets[entry % kinds_]);
      for (const Envelope& a : envelopes_of(system.basis_sets[entry / kinds_])) {
        for (const Envelope& b : envelopes_b) {
          const double range = product_range(a, b, options.accuracy);
          const int level = ladder.level_for((a.exponent + b.exponent) * options.relative_cutoff);
          pairs_[entry].push_back({a, b, level, range});
          range_ = std::max(range_, range);
          expected_tasks += atom_pairs * 4 * pi / 3 * std::pow(range, 3) / cell.volume();
        }
      }
      std::ranges::stable_sort(pairs_[entry],
                               [](const auto& p, const auto& q) { return p.range > q.range; });
    }
    require(expected_tasks <= double(detail::max_tasks),
            "cell, basis_sets and accuracy make about ", expected_tasks, " tasks; the limit is ",
            detail::max_tasks);
  }

  const std::vector<PrimitivePair>& between(int kind_a, int kind_b) const {
    return pairs_[kind_a * kinds_ + kind_b];
  }
  double range() const { return range_; }

 private:
  std::size_t kinds_;
  std::vector<std::vector<PrimitivePair>> pairs_;
  double range_ = 0;
};

}  // namespace

TaskList build_task_list(const System& system, const BuildOptions& options) {
  const Lattice cell(system.cell, "cell");
  detail::check_atoms(system.positions, system.kinds, system.basis_sets);
  check(options);
  const Ladder ladder(cell, options);
  const PairTable table(system, cell, ladder, options);
  const NeighbourSearch search(cell, system.positions, table.range());

  TaskList list{system.positions, system.kinds, system.basis_sets, ladder.levels, {}, {}};
  const auto functions = [&](int atom) {
    return system.basis_sets[system.kinds[atom]].function_count;
  };
  std::int64_t matrix_size = 0;
  for (int a = 0; a < int(system.positions.size()); ++a) {
    int last_partner = -1;
    for (const auto& [b, separation] : search.around(a)) {
      if (b < a) continue;
      const double distance = norm(separation);
      for (const PrimitivePair& pair : table.between(system.kinds[a], system.kinds[b])) {
        if (distance > pair.range) break;
        const double radius = product_radius(pair.a, pair.b, distance, options.accuracy);
        if (radius == 0) continue;
        if (std::exchange(last_partner, b) != b) {
          list.block_offsets.push_back(matrix_size);
          matrix_size += std::int64_t{functions(a)} * functions(b);
        }
        list.tasks.push_back({pair.level, int(list.block_offsets.size()) - 1, a, b, pair.a.set,
                              pair.b.set, pair.a.primitive, pair.b.primitive, 0, radius,
                              separation});
      }
    }
  }
  return list;
}

}  // namespace psammos::grid
