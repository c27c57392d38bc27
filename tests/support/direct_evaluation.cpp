#include "support/direct_evaluation.hpp"

#include <array>

namespace psammos::test {
namespace {

using drivers::Numbers;

/// Derivative `order` of x^power exp(-exponent x^2), without the exponential.
double factor(int power, int order, double x, double exponent) {
  if (order > 0) {
    const double lower = power == 0 ? 0 : power * factor(power - 1, order - 1, x, exponent);
    return lower - 2 * exponent * factor(power + 1, order - 1, x, exponent);
  }
  double product = 1;
  for (int i = 0; i < power; ++i) product *= x;
  return product;
}

/// One primitive's share of one function, at one point.
struct Function {
  const grid::ShellSet& set;
  int function;
  int primitive;
  Vector3 r;

  double exponent() const { return set.exponents[primitive]; }

  /// The value, differentiated along the axes given.
  double operator()(int first = -1, int second = -1) const {
    const std::size_t monomials =
        set.contraction.size() / set.exponents.size() / set.function_count;
    const double* weight =
        &set.contraction[(function * set.exponents.size() + primitive) * monomials];
    const auto along = [&](int axis, int power) {
      return factor(power, int{first == axis} + int{second == axis}, r[axis], exponent());
    };
    double sum = 0;
    for (int l = 0; l <= set.l_max; ++l) {
      for (int i = l; i >= 0; --i) {
        for (int j = l - i; j >= 0; --j, ++weight) {
          if (l >= set.l_min) sum += *weight * along(0, i) * along(1, j) * along(2, l - i - j);
        }
      }
    }
    return sum * std::exp(-exponent() * dot(r, r));
  }
};

double apply(grid::Operator op, const Function& a, const Function& b) {
  using O = grid::Operator;
  int i = 0;
  const auto is = [&](O x) {
    i = int(op) - int(x);
    return 0 <= i && i < 3;
  };
  if (op == O::ab) return a() * b();
  if (op == O::dadb) return (a(0) * b(0) + a(1) * b(1) + a(2) * b(2)) / 2;
  if (is(O::adb_minus_dab_x)) return a() * b(i) - a(i) * b();
  if (is(O::ardb_minus_darb_xx)) return b.r[i] * (a() * b(0) - a(0) * b());
  if (is(O::ardb_minus_darb_yx)) return b.r[i] * (a() * b(1) - a(1) * b());
  if (is(O::ardb_minus_darb_zx)) return b.r[i] * (a() * b(2) - a(2) * b());
  if (is(O::dab_plus_adb_x)) return a(i) * b() + a() * b(i);
  if (is(O::dx)) return a(i) * b(i);
  if (is(O::dxdy)) return a(i, (i + 1) % 3) * b(i, (i + 1) % 3);
  if (is(O::dxdx)) return a(i, i) * b(i, i);
  if (is(O::dab_x)) return -a(i) * b();
  if (is(O::adb_x)) return -a() * b(i);
  require(is(O::core_x), "unknown operator");
  return 2 * a.exponent() * a.r[i] * a() * b();
}

/// The place of a global point in the local grid, or -1 if the task must leave it alone.
std::int64_t local_index(const grid::Level& level, const Index3& point, int mask) {
  std::int64_t index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const int n = level.points[axis];
    const int local = ((point[axis] - level.shift[axis]) % n + n) % n;
    const int low = (mask & (1 << (2 * axis))) != 0 ? level.border[axis] : 0;
    const int cut = (mask & (2 << (2 * axis))) != 0 ? level.border[axis] : 0;
    if (local < low || local >= level.local_points[axis] - cut) return -1;
    index = index * level.local_points[axis] + local;
  }
  return index;
}

void add_task(const grid::Recording& input, const grid::Task& task, grid::Operator op,
              DirectResults& results) {
  const grid::TaskList& list = input.list;
  const grid::BasisSet& basis_a = list.basis_sets[list.kinds[task.atom_a]];
  const grid::BasisSet& basis_b = list.basis_sets[list.kinds[task.atom_b]];
  const grid::ShellSet& set_a = basis_a.sets[task.set_a];
  const grid::ShellSet& set_b = basis_b.sets[task.set_b];
  const Vector3 at_a = list.positions[task.atom_a];
  const double beta = set_b.exponents[task.primitive_b];
  const Vector3 centre =
      add(at_a, task.separation, beta / (set_a.exponents[task.primitive_a] + beta));
  const grid::Level& level = list.levels[task.level];
  const Lattice step(level.step);

  const auto add_point = [&](const Index3& point) {
    const Vector3 r = step.cartesian({double(point[0]), double(point[1]), double(point[2])});
    const std::int64_t index = local_index(level, point, task.border_mask);
    if (index < 0 || norm(add(r, centre, -1)) > task.radius) return;
    const Vector3 from_a = add(r, at_a, -1);
    for (int f = 0; f < set_a.function_count; ++f) {
      for (int g = 0; g < set_b.function_count; ++g) {
        const double value = apply(op, {set_a, f, task.primitive_a, from_a},
                                   {set_b, g, task.primitive_b, add(from_a, task.separation, -1)});
        const int a = set_a.first_function + f;
        const int b = set_b.first_function + g;
        const std::int64_t element = list.block_offsets[task.block] +
                                     (task.atom_a <= task.atom_b ? b * basis_a.function_count + a
                                                                 : a * basis_b.function_count + b);
        const double weight = task.atom_a == task.atom_b ? 1 : 2;
        results.grids[task.level][index] += weight * input.density[element] * value;
        results.matrix[element] += input.potential[task.level][index] * value;
      }
    }
  };
  Index3 low{};
  Index3 high{};
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = task.radius * norm(step.dual(axis));
    low[axis] = int(std::floor(step.fractional(centre)[axis] - reach));
    high[axis] = int(std::ceil(step.fractional(centre)[axis] + reach));
  }
  for (int z = low[2]; z <= high[2]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[0]; x <= high[0]; ++x) add_point({x, y, z});
    }
  }
}

}  // namespace

DirectResults evaluate_directly(const grid::Recording& input, grid::Operator op) {
  DirectResults results{{}, Numbers(input.density.size())};
  for (const Numbers& grid : input.potential) results.grids.emplace_back(grid.size());
  for (const grid::Task& task : input.list.tasks) add_task(input, task, op, results);
  return results;
}

}  // namespace psammos::test
