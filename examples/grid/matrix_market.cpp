#include "grid/matrix_market.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

namespace psammos::drivers {
namespace {

constexpr std::string_view comment_mark = "%";
/// No sum of these overflows.
constexpr double largest_element = 1e100;

/// The number of each atom's first function, and the total at the end.
std::vector<int> first_functions(const grid::TaskList& list) {
  std::vector<int> first{0};
  for (const int kind : list.kinds)
    first.push_back(first.back() + list.basis_sets[kind].function_count);
  return first;
}

/// The shortest text that reads back exactly, several times as fast as a stream's conversion.
template <class Number>
void write_number(std::ostream& out, Number value, char after) {
  char text[32];
  char* end = std::to_chars(text, std::end(text) - 1, value).ptr;
  *end = after;
  out.write(text, end + 1 - text);
}

struct Header {
  bool dense;
  bool symmetric;
};

Header read_header(TextReader& text) {
  text.expect_record("the Matrix Market header");
  const auto is = [&](std::size_t field, std::string_view word) {
    return field < text.fields().size() && equal_ignoring_case(text.fields()[field], word);
  };
  if (!is(0, "%%MatrixMarket") || !is(1, "matrix") || !(is(2, "coordinate") || is(2, "array")) ||
      !(is(3, "real") || is(3, "double") || is(3, "integer")) ||
      !(is(4, "general") || is(4, "symmetric"))) {
    text.fail("expected '%%MatrixMarket matrix coordinate|array real general|symmetric'");
  }
  return {is(2, "array"), is(4, "symmetric")};
}

/// Gathers the symmetric part of a matrix, element by element.
class BlockSum {
 public:
  BlockSum(const grid::TaskList& list, const std::vector<grid::Block>& blocks)
      : first_(first_functions(list)), values_(grid::matrix_size(blocks)) {
    for (const grid::Block& block : blocks) blocks_[{block.atom_a, block.atom_b}] = block;
  }

  int order() const { return first_.back(); }
  std::vector<double> take() { return std::move(values_); }

  void add(int row, int column, double value) {
    const auto [low, high] = std::minmax(row, column);
    const int a = atom_of(low);
    const int b = atom_of(high);
    const auto block = blocks_.find({a, b});
    if (block == blocks_.end()) return;
    values_[block->second.element(low - first_[a], high - first_[b])] += value / 2;
    if (a == b) values_[block->second.element(high - first_[a], low - first_[a])] += value / 2;
  }

 private:
  int atom_of(int function) const {
    return int(std::ranges::upper_bound(first_, function) - first_.begin()) - 1;
  }

  std::vector<int> first_;
  std::vector<double> values_;
  std::map<std::pair<int, int>, grid::Block> blocks_;
};

}  // namespace

void write_matrix_market(std::ostream& out, const grid::TaskList& list,
                         const std::vector<grid::Block>& blocks,
                         const std::vector<double>& matrix) {
  const std::vector<int> first = first_functions(list);
  std::int64_t entries = 0;
  for (const grid::Block& block : blocks) {
    entries += block.atom_a == block.atom_b ? (block.size() + block.functions_a) / 2 : block.size();
  }
  out << "%%MatrixMarket matrix coordinate real symmetric\n"
      << "% Functions run by atom, set, l, contraction and m = -l, ..., l.\n"
      << first.back() << ' ' << first.back() << ' ' << entries << '\n';
  for (const grid::Block& block : blocks) {
    for (int b = 0; b < block.functions_b; ++b) {
      for (int a = 0; a < (block.atom_a == block.atom_b ? b + 1 : block.functions_a); ++a) {
        write_number(out, first[block.atom_b] + b + 1, ' ');
        write_number(out, first[block.atom_a] + a + 1, ' ');
        write_number(out, matrix[block.element(a, b)], '\n');
      }
    }
  }
}

std::vector<double> read_matrix_market(TextReader& text, const grid::TaskList& list,
                                       const std::vector<grid::Block>& blocks) {
  constexpr int most = std::numeric_limits<int>::max();
  const Header header = read_header(text);
  BlockSum sum(list, blocks);
  const int order = sum.order();
  text.expect_record("the size of the matrix", comment_mark);
  if (text.integer(0, "the number of rows", 0, most) != order ||
      text.integer(1, "the number of columns", 0, most) != order) {
    text.fail("the matrix must be ", order, " by ", order, " for this structure and basis");
  }
  const auto add = [&](int row, int column, std::size_t field) {
    const double value = text.real(field, "the element");
    if (text.fields().size() > field + 1) text.fail("more follows the element on its line");
    if (std::abs(value) > largest_element) text.fail("the element is beyond ", largest_element);
    if (header.symmetric && row < column)
      text.fail("a symmetric file holds only the lower triangle");
    sum.add(row, column, header.symmetric && row != column ? 2 * value : value);
  };
  const std::int64_t entries =
      header.dense ? 0 : text.long_integer(2, "the number of entries", 0, INT64_MAX);
  if (std::size_t(entries) > text.bytes_left())
    text.fail("the file is too short for its ", entries, " entries");
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    text.expect_record("the last entry", comment_mark);
    add(text.integer(0, "the row", 1, order) - 1, text.integer(1, "the column", 1, order) - 1, 2);
  }
  for (int column = 0; header.dense && column < order; ++column) {
    for (int row = header.symmetric ? column : 0; row < order; ++row) {
      text.expect_record("the last element", comment_mark);
      add(row, column, 0);
    }
  }
  if (text.next_record(comment_mark)) text.fail("the file has more entries than its header says");
  return sum.take();
}

}  // namespace psammos::drivers
