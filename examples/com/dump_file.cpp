#include "com/dump_file.hpp"

#include <algorithm>
#include <psammos/core/traps.hpp>

namespace psammos::com {

/// -1 for one that is not there, or not needed.
struct DumpFile::Columns {
  std::size_t count;
  int id;
  Index3 position{};
  Index3 image{-1, -1, -1};
  bool scaled = false;
};

DumpFile::DumpFile(const std::filesystem::path& file, const std::vector<std::int64_t>& ids)
    : text_(file, TextReader::Streaming()), ids_(ids) {}

bool DumpFile::is_item(std::string_view name) const {
  const auto words = split(name);
  const auto& fields = text_.fields();
  return fields.size() > words.size() && equal_ignoring_case(fields[0], "ITEM:") &&
         std::equal(words.begin(), words.end(), fields.begin() + 1, equal_ignoring_case);
}

void DumpFile::expect_item(std::string_view name) {
  text_.expect_record(concat("ITEM: ", name));
  if (!is_item(name)) text_.fail("ITEM: ", name, " should be here");
}

std::int64_t DumpFile::read_count(std::string_view what, std::int64_t most) {
  text_.expect_record(what);
  const std::int64_t count = text_.long_integer(0, what, 0, most);
  if (text_.fields().size() > 1) text_.fail(what, " must stand alone on its line");
  return count;
}

bool DumpFile::read(Frame& frame) {
  if (!text_.next_record()) {
    if (is_first_) text_.fail("the file has no frame");
    return false;
  }
  is_first_ = false;
  while (is_item("UNITS") || is_item("TIME")) {
    text_.expect_record("the item's value");
    text_.expect_record("ITEM: TIMESTEP");
  }
  if (!is_item("TIMESTEP")) text_.fail("ITEM: TIMESTEP should be here");
  frame.file = text_.name();
  frame.timestep = read_count("the timestep", INT64_MAX);
  expect_item("NUMBER OF ATOMS");
  if (const auto count = read_count("the number of atoms", most_atoms);
      count != std::int64_t(ids_.size()))
    text_.fail("the frame has ", count, " atoms, but the data file has ", ids_.size(),
               "; dump the group all");
  read_box(frame);
  read_atoms(frame);
  return true;
}

void DumpFile::read_boundaries(std::size_t first_field) {
  // Old dumps have no flags.
  const bool has_flags = text_.fields().size() > first_field;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string flags =
        has_flags ? lower_case(text_.field(first_field + axis, "the last boundary")) : "pp";
    periodic_[axis] = flags == "pp";
    if (!periodic_[axis] && (flags.size() != 2 || flags.find_first_not_of("fsm") < 2))
      text_.fail("the boundary '", flags, "' is neither pp nor two of f, s and m");
  }
}

void DumpFile::read_box(Frame& frame) {
  expect_item("BOX BOUNDS");
  const bool tilted = is_item("BOX BOUNDS xy xz yz");
  const bool general = is_item("BOX BOUNDS abc origin");
  read_boundaries(tilted ? 6 : general ? 5 : 3);
  const std::size_t columns = tilted ? 3 : general ? 4 : 2;
  double rows[3][4] = {};
  for (auto& row : rows) {
    text_.expect_record("a line of the box");
    if (text_.fields().size() != columns)
      text_.fail("a line of this box needs ", columns, " numbers");
    for (std::size_t i = 0; i < columns; ++i) row[i] = text_.real(i, "a bound");
  }
  Matrix3 cell{};
  if (general) {
    for (int i = 0; i < 9; ++i) cell[i / 3][i % 3] = rows[i / 3][i % 3];
    origin_ = {rows[0][3], rows[1][3], rows[2][3]};
  } else {
    // The bounds are those of a box around the tilted cell.
    cell[1][0] = rows[0][2];
    cell[2][0] = rows[1][2];
    cell[2][1] = rows[2][2];
    for (int axis = 0; axis < 3; ++axis) {
      const double b = axis == 0 ? cell[1][0] : 0;
      const double c = axis < 2 ? cell[2][axis] : 0;
      origin_[axis] = rows[axis][0] - std::min(b, 0.0) - std::min(c, 0.0);
      cell[axis][axis] = rows[axis][1] - rows[axis][0] - std::abs(b) - std::abs(c);
      if (cell[axis][axis] <= 0) text_.fail("the box has no positive length in ", "xyz"[axis]);
    }
  }
  frame.cell = Lattice(cell, text_.place() + ": the box");
}

DumpFile::Columns DumpFile::find_columns() const {
  const std::vector<std::string_view> names(text_.fields().begin() + 2, text_.fields().end());
  const auto find = [&](const std::string& name) {
    const auto found = std::ranges::find_if(
        names, [&](std::string_view each) { return equal_ignoring_case(each, name); });
    return found == names.end() ? -1 : int(found - names.begin());
  };
  if (find("id") < 0) text_.fail("the atoms have no ids; add id to the dump");
  bool has_wrapped = false;
  for (const std::string_view suffix : {"", "u", "s", "su"}) {
    Columns columns{names.size(), find("id")};
    columns.scaled = suffix.starts_with('s');
    bool has_positions = true;
    bool has_images = true;
    for (int axis = 0; axis < 3; ++axis) {
      columns.position[axis] = find(concat("xyz"[axis], suffix));
      if (!suffix.ends_with('u')) columns.image[axis] = find(concat('i', "xyz"[axis]));
      has_positions = has_positions && columns.position[axis] >= 0;
      has_images =
          has_images && (columns.image[axis] >= 0 || suffix.ends_with('u') || !periodic_[axis]);
    }
    if (has_positions && has_images) return columns;
    has_wrapped = has_wrapped || has_positions;
  }
  text_.fail(has_wrapped
                 ? "the coordinates are wrapped and have no image flags; add ix iy iz or xu yu zu "
                   "to the dump "
                   "(for dump atom: dump_modify image yes)"
                 : "the atoms lack coordinates; add x y z ix iy iz or xu yu zu to the dump");
}

std::size_t DumpFile::place_of(std::int64_t id) const {
  if (id <= std::int64_t(ids_.size()) && ids_[id - 1] == id) return id - 1;
  const auto found = std::ranges::lower_bound(ids_, id);
  if (found == ids_.end() || *found != id) text_.fail("the data file has no atom ", id);
  return found - ids_.begin();
}

void DumpFile::read_atoms(Frame& frame) {
  expect_item("ATOMS");
  const Columns columns = find_columns();
  const WithoutTraps without_traps;
  frame.positions.resize(ids_.size());
  frame.images.resize(ids_.size());
  std::vector<bool> seen(ids_.size());
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    if (!text_.next_record() || equal_ignoring_case(text_.fields()[0], "ITEM:"))
      text_.fail("the frame is cut short after ", i, " of its ", ids_.size(), " atoms");
    if (text_.fields().size() != columns.count)
      text_.fail("this line has ", text_.fields().size(), " of ", columns.count, " columns");
    if (!text_.line_is_ended())
      text_.fail("the last line has no line end, so its last number may be cut short");
    const std::size_t atom = place_of(text_.long_integer(columns.id, "the id", 1, INT64_MAX));
    if (seen[atom]) text_.fail("the id ", ids_[atom], " comes twice");
    seen[atom] = true;
    Vector3& position = frame.positions[atom];
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = text_.real(columns.position[axis], "a coordinate");
      frame.images[atom][axis] =
          columns.image[axis] < 0
              ? 0
              : text_.integer(columns.image[axis], "an image flag", INT32_MIN, INT32_MAX);
    }
    if (columns.scaled) position = add(origin_, frame.cell.cartesian(position));
    if (!is_finite(position)) text_.fail("the position overflows");
  }
}

}  // namespace psammos::com
