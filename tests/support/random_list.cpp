#include "support/random_list.hpp"

#include <map>
#include <psammos/core/monomials.hpp>
#include <random>

#include "support/grid_numbers.hpp"
#include "support/numbers.hpp"

namespace psammos::test {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(std::size_t count) { return int(engine_() % count); }
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(double(engine_() >> 11), -53);
  }
  Vector3 vector(double size) {
    return {between(-size, size), between(-size, size), between(-size, size)};
  }

 private:
  std::mt19937_64 engine_;
};

Matrix3 directions_of(Cell cell) {
  const double half = std::sqrt(0.5);
  switch (cell) {
    case Cell::orthorhombic:
      return {{{1, 0, 0}, {0, 0.9, 0}, {0, 0, 1.15}}};
    case Cell::triclinic:
      return {{{1, 0.05, -0.1}, {-0.3, 0.9, 0.08}, {0.2, 0.25, 1.1}}};
    case Cell::sixty_degrees:
      return {{{0, half, half}, {half, 0, half}, {half, half, 0}}};
    case Cell::reversed:
      return {{{-1, 0, 0}, {0, -0.9, 0}, {0, 0, -1.15}}};
    default:
      return {{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}}};
  }
}

grid::Level make_level(const Recipe& recipe, bool coarse, Dice& dice) {
  grid::Level level;
  for (int axis = 0; axis < 3; ++axis) {
    const int points = coarse ? (2 * recipe.points[axis] + 2) / 3 : recipe.points[axis];
    level.points[axis] = level.local_points[axis] = points;
    level.step[axis] = add({0, 0, 0}, directions_of(recipe.cell)[axis],
                           recipe.step * recipe.points[axis] / points);
    if (recipe.domain == Domain::whole) continue;
    level.border[axis] = dice.below(points / 4 + 1);
    if (recipe.domain == Domain::masked) continue;
    level.local_points[axis] -= dice.below(points / 3 + 1);
    level.shift[axis] = dice.below(std::size_t{3} * points) - points;
  }
  return level;
}

/// Three sets: s alone, a range of l up to the highest, and the highest alone.
grid::BasisSet make_basis(const Recipe& recipe, int l, Dice& dice) {
  grid::BasisSet basis;
  for (const auto& [l_min, l_max] : {std::pair{0, 0}, std::pair{l / 2, l}, std::pair{l, l}}) {
    grid::ShellSet set{l_min, l_max, basis.function_count, 1 + dice.below(3), {}, {}};
    for (int p = 0; p < 2; ++p) {
      const double ratio = recipe.most_exponent / recipe.least_exponent;
      set.exponents.push_back(recipe.least_exponent * std::pow(ratio, dice.between(0, 1)));
    }
    set.contraction.resize(set.exponents.size() * set.function_count * monomials_up_to(l_max));
    for (double& weight : set.contraction)
      weight = l_max > 0 && dice.below(4) == 0 ? 0 : dice.between(-1, 1);
    basis.function_count += set.function_count;
    basis.sets.push_back(set);
  }
  return basis;
}

grid::Task make_task(const Recipe& recipe, const grid::TaskList& list, bool highest, Dice& dice) {
  grid::Task task;
  task.level = dice.below(list.levels.size());
  task.atom_a = highest ? 0 : dice.below(recipe.atoms);
  task.atom_b = highest ? 1 : dice.below(recipe.atoms);
  task.set_a = highest ? 1 : dice.below(3);
  task.set_b = highest ? 2 : dice.below(3);
  task.primitive_a = dice.below(2);
  task.primitive_b = dice.below(2);
  task.border_mask = recipe.domain == Domain::whole || dice.below(3) == 0 ? 0 : dice.below(64);
  const double exponent =
      list.basis_sets[list.kinds[task.atom_a]].sets[task.set_a].exponents[task.primitive_a] +
      list.basis_sets[list.kinds[task.atom_b]].sets[task.set_b].exponents[task.primitive_b];
  task.radius = std::sqrt(dice.between(0.5, 1) * recipe.decay / exponent);
  task.separation = dice.vector(2 / std::sqrt(exponent));
  return task;
}

}  // namespace

grid::Recording random_input(const Recipe& recipe) {
  Dice dice(recipe.seed);
  grid::Recording input;
  grid::TaskList& list = input.list;
  list.levels = {make_level(recipe, false, dice), make_level(recipe, true, dice)};
  list.basis_sets = {make_basis(recipe, recipe.l_a, dice), make_basis(recipe, recipe.l_b, dice)};
  for (int atom = 0; atom < recipe.atoms; ++atom) {
    list.positions.push_back(dice.vector(2 * recipe.step * recipe.points[0]));
    list.kinds.push_back(atom % 2);
  }
  std::map<std::pair<int, int>, int> blocks;
  std::int64_t end = 0;
  for (int t = 0; t < recipe.tasks; ++t) {
    grid::Task& task = list.tasks.emplace_back(make_task(recipe, list, t % 10 == 0, dice));
    const auto [block, is_new] =
        blocks.emplace(std::pair{task.atom_a, task.atom_b}, int(blocks.size()));
    task.block = block->second;
    if (!is_new) continue;
    list.block_offsets.push_back(end + dice.below(3));
    end =
        list.block_offsets.back() + std::int64_t{list.basis_sets[task.atom_a % 2].function_count} *
                                        list.basis_sets[task.atom_b % 2].function_count;
  }
  drivers::complete_inputs(input);
  return input;
}

std::string name_of(const Recipe& recipe) {
  return concat("cell ", int(recipe.cell), ", domain ", int(recipe.domain), ", l ", recipe.l_a,
                " and ", recipe.l_b, ", exponents to ", recipe.most_exponent, ", seed ",
                recipe.seed);
}

}  // namespace psammos::test
