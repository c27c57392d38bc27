#include "grid/task_file.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <psammos/core/monomials.hpp>

namespace psammos::drivers {
namespace {

constexpr int most = std::numeric_limits<int>::max();
constexpr std::int64_t most_grid_points = 1 << 28;

/// The lines come in a fixed order, each with a key, perhaps indices, and its values.
class Entries {
 public:
  explicit Entries(TextReader& text) : text_(text) {}

  int integer(const char* key, int lowest, int highest) {
    return next(key, 1).integer(1, key, lowest, highest);
  }
  double real(const char* key) { return next(key, 1).real(1, key); }

  Index3 integers(const char* key, int lowest, int highest) {
    next(key, 3);
    Index3 values{};
    for (int i = 0; i < 3; ++i) values[i] = text_.integer(1 + i, key, lowest, highest);
    return values;
  }

  Vector3 vector(const char* key, int row = -1) {
    const int first = row < 0 ? 1 : 2;
    next(key, first + 2);
    if (row >= 0) text_.integer(1, "the row", row, row);
    return {text_.real(first, key), text_.real(first + 1, key), text_.real(first + 2, key)};
  }

  Matrix3 matrix(const char* key) { return {vector(key, 0), vector(key, 1), vector(key, 2)}; }

  double element(const char* key, int row, int column) {
    next(key, 3).integer(1, "the row", row, row);
    text_.integer(2, "the column", column, column);
    return text_.real(3, key);
  }

  const TextReader& line() const { return text_; }

  const TextReader& next(const char* key, std::size_t values) {
    text_.expect_record(key);
    if (!equal_ignoring_case(text_.fields()[0], key) || text_.fields().size() != 1 + values) {
      text_.fail("expected '", key, "' and ", values, " more fields");
    }
    return text_;
  }

 private:
  TextReader& text_;
};

grid::BasisSet monomial_basis(int l_min, int l_max, double exponent) {
  const int size = monomials_up_to(l_max);
  Numbers identity(std::size_t(size) * size);
  for (std::size_t m = 0; m < identity.size(); m += size + 1) identity[m] = 1;
  return {size, {{l_min, l_max, 0, size, {exponent}, identity}}};
}

void append(Numbers& numbers, const Vector3& vector) {
  numbers.insert(numbers.end(), vector.begin(), vector.end());
}

void read_setting(Entries& in, TaskFile& file) {
  if (in.integer("orthorhombic", 0, 1) == 1) file.footprint = grid::Footprint::rounded_sphere;
  grid::Task task{.atom_b = 1, .border_mask = in.integer("border_mask", 0, 63)};
  file.op = grid::Operator(in.integer("func", 0, most));
  if (!std::ranges::contains(grid::all_operators(), file.op))
    in.line().fail("func ", int(file.op), " is no operator");
  const int a_max = in.integer("la_max", 0, grid::max_angular_momentum);
  const int a_min = in.integer("la_min", 0, a_max);
  const int b_max = in.integer("lb_max", 0, grid::max_angular_momentum);
  const int b_min = in.integer("lb_min", 0, b_max);
  const grid::BasisSet a = monomial_basis(a_min, a_max, in.real("zeta"));
  const grid::BasisSet b = monomial_basis(b_min, b_max, in.real("zetb"));
  file.scale = in.real("rscale");
  grid::Level level{.step = in.matrix("dh")};
  in.matrix("dh_inv");
  const Vector3 position = in.vector("ra");
  task.separation = in.vector("rab");
  level.points = in.integers("npts_global", 1, most);
  level.local_points = in.integers("npts_local", 1, 1 << 14);
  if (level.local_size() > most_grid_points)
    in.line().fail("the grid has more than ", most_grid_points, " points");
  level.shift = in.integers("shift_local", -most, most);
  level.border = in.integers("border_width", 0, most);
  task.radius = in.real("radius");
  file.list = {{position, add(position, task.separation)}, {0, 1}, {a, b}, {level}, {0}, {task}};
  try {
    grid::checked_blocks(file.list);
  } catch (const Error& error) {
    in.line().fail("the lines up to here make no valid task: ", error.what());
  }
}

/// By their index in the grid.
std::map<std::size_t, double> read_nonzero_values(Entries& in, const grid::Level& level) {
  const Index3& size = level.local_points;
  std::map<std::size_t, double> values;
  for (int left = in.integer("ngrid_nonzero", 0, int(level.local_size())); left > 0; --left) {
    const TextReader& line = in.next("grid", 4);
    std::size_t index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      index = index * size[axis] + line.integer(1 + axis, "a grid index", 0, size[axis] - 1);
    }
    if (!values.emplace(index, line.real(4, "the grid value")).second)
      line.fail("this grid point comes twice");
  }
  return values;
}

}  // namespace

TaskFile read_task_file(TextReader& text) {
  text.expect_record("the header");
  if (const auto header = split("#Grid task v10");
      !std::equal(header.begin(), header.end(), text.fields().begin(), text.fields().end(),
                  equal_ignoring_case)) {
    text.fail("this is neither a recording nor a task file that starts with '#Grid task v10'");
  }
  Entries in(text);
  TaskFile file;
  read_setting(in, file);

  // The product's block is a part of a larger matrix, with b's monomials as its rows.
  const int columns = file.list.basis_sets[0].function_count;
  const int rows = file.list.basis_sets[1].function_count;
  const int first_column = in.integer("o1", 0, most - columns);
  const int first_row = in.integer("o2", 0, most - rows);
  const int all_columns = in.integer("n1", first_column + columns, most);
  const int all_rows = in.integer("n2", first_row + rows, most);
  for (int row = 0; row < all_rows; ++row) {
    for (int column = 0; column < all_columns; ++column) {
      const double value = in.element("pab", row, column);
      const bool inside = row >= first_row && row < first_row + rows && column >= first_column &&
                          column < first_column + columns;
      // The file counts the product once; a block between two atoms counts twice.
      if (inside) file.density.push_back(value / 2);
    }
  }
  const auto nonzero = read_nonzero_values(in, file.list.levels[0]);
  for (int i = 0; i < rows * columns; ++i) {
    file.matrix.push_back(in.element("hab", first_row + i / columns, first_column + i % columns));
  }
  append(file.forces, in.vector("force_a"));
  append(file.forces, in.vector("force_b"));
  for (int row = 0; row < 3; ++row) append(file.virial, in.vector("virial", row));
  in.next("#THE_END", 0);
  if (text.next_record()) text.fail("more follows #THE_END; give one task only");
  // Only a file that is whole gets the memory for its grid.
  file.grid.resize(file.list.levels[0].local_size());
  for (const auto& [index, value] : nonzero) file.grid[index] = value;
  return file;
}

}  // namespace psammos::drivers
