#include "grid/overlap.hpp"

#include <array>
#include <map>
#include <numbers>
#include <psammos/core/monomials.hpp>
#include <psammos/core/neighbours.hpp>

namespace psammos::drivers {
namespace {

/// Products with a prefactor below exp(-this) are left out.
constexpr double negligible = 50;

using AxisOverlaps =
    std::array<std::array<double, grid::max_angular_momentum + 1>, grid::max_angular_momentum + 1>;

/// The Obara-Saika recurrence along one axis.
AxisOverlaps axis_overlaps(int l_a, int l_b, double alpha, double beta, double separation) {
  const double p = alpha + beta;
  AxisOverlaps s{};
  const auto at = [&](int i, int j) { return i < 0 || j < 0 ? 0 : s[i][j]; };
  s[0][0] = std::sqrt(std::numbers::pi / p) * std::exp(-alpha * beta / p * separation * separation);
  for (int i = 0; i <= l_a; ++i) {
    if (i > 0) s[i][0] = beta / p * separation * s[i - 1][0] + (i - 1) * at(i - 2, 0) / (2 * p);
    for (int j = 1; j <= l_b; ++j) {
      s[i][j] = -alpha / p * separation * s[i][j - 1] +
                (i * at(i - 1, j - 1) + (j - 1) * at(i, j - 2)) / (2 * p);
    }
  }
  return s;
}

struct Primitive {
  const grid::ShellSet* set;
  std::size_t index;

  double exponent() const { return set->exponents[index]; }
  double weight(int function, int i, int j, int k) const {
    const std::size_t row = function * set->exponents.size() + index;
    return set->contraction[row * monomials_up_to(set->l_max) + monomial_index(i, j, k)];
  }
};

void add_primitives(const Primitive& a, const Primitive& b, const Vector3& separation,
                    const grid::Block& block, Numbers& matrix) {
  const double reduced = a.exponent() * b.exponent() / (a.exponent() + b.exponent());
  if (reduced * dot(separation, separation) > negligible) return;
  std::array<AxisOverlaps, 3> s{};
  for (int axis = 0; axis < 3; ++axis) {
    s[axis] =
        axis_overlaps(a.set->l_max, b.set->l_max, a.exponent(), b.exponent(), separation[axis]);
  }
  for (int f = 0; f < a.set->function_count; ++f) {
    for_monomials_up_to(a.set->l_max, [&](int ax, int ay, int az) {
      const double weight = a.weight(f, ax, ay, az);
      for (int g = 0; weight != 0 && g < b.set->function_count; ++g) {
        double& element =
            matrix[block.element(a.set->first_function + f, b.set->first_function + g)];
        for_monomials_up_to(b.set->l_max, [&](int bx, int by, int bz) {
          element += weight * b.weight(g, bx, by, bz) * s[0][ax][bx] * s[1][ay][by] * s[2][az][bz];
        });
      }
    });
  }
}

}  // namespace

Numbers analytic_overlap(const grid::System& system, const std::vector<grid::Block>& blocks) {
  std::vector<std::vector<Primitive>> primitives;
  double most_diffuse = HUGE_VAL;
  for (const grid::BasisSet& basis : system.basis_sets) {
    auto& of_kind = primitives.emplace_back();
    for (const grid::ShellSet& set : basis.sets) {
      for (std::size_t p = 0; p < set.exponents.size(); ++p) {
        of_kind.push_back({&set, p});
        most_diffuse = std::min(most_diffuse, set.exponents[p]);
      }
    }
  }
  std::map<std::pair<int, int>, grid::Block> block_of;
  for (const grid::Block& block : blocks) block_of[{block.atom_a, block.atom_b}] = block;

  const NeighbourSearch search(Lattice(system.cell), system.positions,
                               std::sqrt(2 * negligible / most_diffuse));
  Numbers matrix(grid::matrix_size(blocks));
  for (int atom = 0; atom < int(system.positions.size()); ++atom) {
    for (const auto& [other, separation] : search.around(atom)) {
      const auto block = block_of.find({atom, other});
      if (block == block_of.end()) continue;
      for (const Primitive& a : primitives[system.kinds[atom]]) {
        for (const Primitive& b : primitives[system.kinds[other]]) {
          add_primitives(a, b, separation, block->second, matrix);
        }
      }
    }
  }
  return matrix;
}

}  // namespace psammos::drivers
