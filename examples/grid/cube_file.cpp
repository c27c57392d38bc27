#include "grid/cube_file.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <ostream>

namespace psammos::drivers {
namespace {

constexpr int most_points = 1 << 14;

Vector3 read_vector(const TextReader& text, const char* what) {
  return {text.real(1, what), text.real(2, what), text.real(3, what)};
}

/// The file runs z fastest.
std::size_t index_of(std::size_t place, const Index3& points) {
  const std::size_t row = place / points[2];
  return (place % points[2] * points[1] + row % points[1]) * points[0] + row / points[1];
}

void read_values(TextReader& text, Cube& cube) {
  const std::size_t size = std::size_t(cube.points[0]) * cube.points[1] * cube.points[2];
  if (size > text.bytes_left()) text.fail("the file is too short for its ", size, " values");
  cube.values.resize(size);
  std::size_t place = 0;
  while (text.next_record()) {
    if (place + text.fields().size() > size) text.fail("the file has more than ", size, " values");
    for (std::size_t field = 0; field < text.fields().size(); ++field, ++place) {
      cube.values[index_of(place, cube.points)] = text.real(field, "a value");
    }
  }
  if (place < size) text.fail("the file ends after ", place, " of ", size, " values");
}

}  // namespace

Cube read_cube(TextReader& text) {
  if (!text.next_line() || !text.next_line()) text.fail("the file ends within its two title lines");
  text.expect_record("the number of atoms and the origin");
  const int atoms = text.integer(0, "the number of atoms", -most_atoms, most_atoms);
  if (atoms < 0) text.fail("a negative number of atoms marks orbitals, not a potential");
  if (text.fields().size() > 4) text.integer(4, "the number of values per point", 1, 1);
  Cube cube{read_vector(text, "the origin"), {}, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    text.expect_record("the points and step of an axis");
    // Programs disagree on which lengths a negative count puts in angstrom.
    cube.points[axis] =
        text.integer(0, "the number of points (with lengths in bohr)", 1, most_points);
    cube.step[axis] = read_vector(text, "the step");
  }
  for (int atom = 0; atom < atoms; ++atom) text.expect_record("the last atom");
  read_values(text, cube);
  return cube;
}

void write_cube(std::ostream& out, const Cube& cube, const Structure& structure,
                std::string_view title) {
  const auto write_vector = [&](const Vector3& vector) {
    std::println(out, " {:17.12f} {:17.12f} {:17.12f}", vector[0], vector[1], vector[2]);
  };
  std::print(out, "{}\nOUTER LOOP: X, MIDDLE LOOP: Y, INNER LOOP: Z\n{:5}", title,
             structure.positions.size());
  write_vector(cube.origin);
  for (int axis = 0; axis < 3; ++axis) {
    std::print(out, "{:5}", cube.points[axis]);
    write_vector(cube.step[axis]);
  }
  for (std::size_t atom = 0; atom < structure.positions.size(); ++atom) {
    std::print(out, "{0:5} {0:5}.0", structure.atomic_numbers[atom]);
    write_vector(structure.positions[atom]);
  }
  for (std::size_t place = 0; place < cube.values.size(); ++place) {
    // A stream's own conversion, or std::print, would take most of the run.
    char text[32];
    char* end = std::to_chars(text, std::end(text), cube.values[index_of(place, cube.points)],
                              std::chars_format::scientific, 10)
                    .ptr;
    std::replace(text, end, 'e', 'E');
    out << ' ' << std::setw(17) << std::string_view(text, end);
    const std::size_t in_row = place % cube.points[2] + 1;
    if (in_row % 6 == 0 || in_row == std::size_t(cube.points[2])) out << '\n';
  }
}

}  // namespace psammos::drivers
