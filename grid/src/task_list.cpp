#include <algorithm>
#include <cmath>
#include <psammos/core/error.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/grid/task_list.hpp>

#include "geometry.hpp"
#include "validation.hpp"

namespace psammos::grid {
namespace {

using detail::max_axis_points;
using detail::max_half_width;

constexpr int max_primitives = 1 << 10;
constexpr int max_functions = 1 << 14;
constexpr std::int64_t max_offset = std::int64_t{1} << 48;
// Far enough for any trajectory, and near enough that a centre keeps its fraction of a step.
constexpr double max_distance = 1e9;

bool within(std::int64_t index, std::size_t count) {
  return index >= 0 && std::size_t(index) < count;
}

bool is_near(const Vector3& vector) { return dot(vector, vector) <= max_distance * max_distance; }

void check_set(const ShellSet& set, const std::string& name) {
  require(0 <= set.l_min && set.l_min <= set.l_max && set.l_max <= max_angular_momentum, name,
          ": l_min = ", set.l_min, " and l_max = ", set.l_max, " must be in order and from 0 to ",
          max_angular_momentum);
  require(set.exponents.size() <= max_primitives, name, ".exponents has more than ", max_primitives,
          " entries");
  for (const double exponent : set.exponents) {
    require(std::isfinite(exponent) && exponent >= 0, name, ".exponents holds ", exponent,
            "; exponents must be finite and not negative");
  }
  const std::size_t size = set.function_count * set.exponents.size() * monomials_up_to(set.l_max);
  require(set.contraction.size() == size, name, ".contraction has ", set.contraction.size(),
          " entries, not ", size);
  require(std::ranges::all_of(set.contraction, [](double value) { return std::isfinite(value); }),
          name, ".contraction is not finite");
}

void check_basis_set(const BasisSet& basis, const std::string& name) {
  require(within(basis.function_count, max_functions + 1), name, ".function_count is ",
          basis.function_count, ", not from 0 to ", max_functions);
  require(basis.sets.size() <= max_functions, name, " has more than ", max_functions, " sets");
  std::vector<bool> taken(basis.function_count);
  for (std::size_t s = 0; s < basis.sets.size(); ++s) {
    const ShellSet& set = basis.sets[s];
    const std::string set_name = concat(name, ".sets[", s, ']');
    require(set.first_function >= 0 && set.function_count >= 0 &&
                set.function_count <= basis.function_count - set.first_function,
            set_name, ": first_function and function_count reach outside the ",
            basis.function_count, " functions of the basis set");
    for (int f = set.first_function; f < set.first_function + set.function_count; ++f) {
      require(!taken[f], set_name, " shares function ", f, " with another set");
      taken[f] = true;
    }
    check_set(set, set_name);
  }
}

/// Returns the grid planes per unit length along the most finely divided axis.
double check_level(const Level& level, const std::string& name) {
  const Lattice step(level.step, name + ".step");
  double fineness = 0;
  for (int axis = 0; axis < 3; ++axis) {
    require(within(level.points[axis] - std::int64_t{1}, max_axis_points), name,
            ".points must be from 1 to ", max_axis_points);
    require(within(level.local_points[axis], max_axis_points + 1), name,
            ".local_points must be from 0 to ", max_axis_points);
    require(within(level.border[axis], max_axis_points + 1), name, ".border must be from 0 to ",
            max_axis_points);
    fineness = std::max(fineness, norm(step.dual(axis)));
  }
  return fineness;
}

/// Checks one task. The loop over a million of these must stay quick, hence no strings.
class TaskCheck {
 public:
  TaskCheck(const TaskList& list, std::size_t index) : list_(list), index_(index) {}

  void run(const std::vector<double>& fineness) const {
    const Task& task = list_.tasks[index_];
    in_range("level", task.level, list_.levels.size());
    in_range("block", task.block, list_.block_offsets.size());
    in_range("border_mask", task.border_mask, 64);
    in_range("atom_a", task.atom_a, list_.positions.size());
    in_range("atom_b", task.atom_b, list_.positions.size());
    const auto& sets_a = list_.basis_sets[list_.kinds[task.atom_a]].sets;
    const auto& sets_b = list_.basis_sets[list_.kinds[task.atom_b]].sets;
    in_range("set_a", task.set_a, sets_a.size());
    in_range("set_b", task.set_b, sets_b.size());
    in_range("primitive_a", task.primitive_a, sets_a[task.set_a].exponents.size());
    in_range("primitive_b", task.primitive_b, sets_b[task.set_b].exponents.size());
    const double exponent = sets_a[task.set_a].exponents[task.primitive_a] +
                            sets_b[task.set_b].exponents[task.primitive_b];
    expect(exponent > 0, "primitive_b", " and primitive_a both have the exponent zero");
    expect(is_near(task.separation), "separation", " is not finite, or longer than ", max_distance);
    expect(std::isfinite(task.radius) && task.radius >= 0, "radius", " is ", task.radius,
           "; it must be finite and not negative");
    if (task.radius * fineness[task.level] <= max_half_width) return;
    expect(detail::useful_radius(task.radius, exponent) * fineness[task.level] <= max_half_width,
           "radius", " spans more than ", max_half_width, " grid steps");
  }

  template <class... Parts>
  void expect(bool condition, const char* member, const Parts&... message) const {
    require(condition, "tasks[", index_, "].", member, message...);
  }

 private:
  void in_range(const char* member, int value, std::size_t count) const {
    expect(within(value, count), member, " is ", value, ", outside [0, ", count, ')');
  }

  const TaskList& list_;
  std::size_t index_;
};

void check_no_overlap(std::vector<Block> blocks) {
  std::erase_if(blocks, [](const Block& block) { return block.size() == 0; });
  std::ranges::sort(blocks, {}, &Block::offset);
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    require(blocks[i - 1].offset + blocks[i - 1].size() <= blocks[i].offset,
            "block_offsets: the blocks at ", blocks[i - 1].offset, " and ", blocks[i].offset,
            " overlap");
  }
}

}  // namespace

void detail::check_atoms(const std::vector<Vector3>& positions, const std::vector<int>& kinds,
                         const std::vector<BasisSet>& basis_sets) {
  require(kinds.size() == positions.size(), "kinds has ", kinds.size(), " entries for ",
          positions.size(), " positions");
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    require(is_near(positions[atom]), "positions[", atom, "] is not finite, or farther than ",
            max_distance, " from the origin");
    require(within(kinds[atom], basis_sets.size()), "kinds[", atom, "] is ", kinds[atom],
            ", outside [0, ", basis_sets.size(), ')');
  }
  for (std::size_t kind = 0; kind < basis_sets.size(); ++kind) {
    check_basis_set(basis_sets[kind], concat("basis_sets[", kind, ']'));
  }
}

std::vector<Block> checked_blocks(const TaskList& list) {
  detail::check_atoms(list.positions, list.kinds, list.basis_sets);
  require(list.levels.size() <= detail::max_levels, "levels has more than ", detail::max_levels,
          " entries");
  require(list.tasks.size() <= detail::max_tasks, "tasks has more than ", detail::max_tasks,
          " entries");
  std::vector<double> fineness(list.levels.size());
  for (std::size_t level = 0; level < fineness.size(); ++level) {
    fineness[level] = check_level(list.levels[level], concat("levels[", level, ']'));
  }
  std::vector<Block> blocks(list.block_offsets.size());
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    blocks[b].offset = list.block_offsets[b];
    require(within(blocks[b].offset, max_offset), "block_offsets[", b, "] is ", blocks[b].offset,
            ", outside [0, 2^48)");
  }
  for (std::size_t t = 0; t < list.tasks.size(); ++t) {
    const TaskCheck check(list, t);
    check.run(fineness);
    const Task& task = list.tasks[t];
    Block& block = blocks[task.block];
    if (block.atom_a < 0) {
      block = {block.offset, task.atom_a, task.atom_b,
               list.basis_sets[list.kinds[task.atom_a]].function_count,
               list.basis_sets[list.kinds[task.atom_b]].function_count};
    }
    check.expect(block.atom_a == task.atom_a && block.atom_b == task.atom_b, "block",
                 " already belongs to atom_a = ", block.atom_a, " and atom_b = ", block.atom_b);
  }
  check_no_overlap(blocks);
  return blocks;
}

std::int64_t matrix_size(const std::vector<Block>& blocks) {
  std::int64_t size = 0;
  for (const Block& block : blocks) {
    if (block.size() > 0) size = std::max(size, block.offset + block.size());
  }
  return size;
}

}  // namespace psammos::grid
