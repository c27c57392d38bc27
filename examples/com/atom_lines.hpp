// The lines of a data file's section Atoms, as one atom style reads them.
#pragma once

#include <map>
#include <numbers>

#include "com/atom_style.hpp"
#include "com/frame.hpp"

namespace psammos::com {

struct AtomTypes {
  int count = 0;
  std::map<std::string, int, std::less<>> by_label;

  int read(const TextReader& text, int column) const {
    const auto found = by_label.find(text.field(column, "the type"));
    return found != by_label.end() ? found->second : text.integer(column, "the type", 1, count);
  }
};

struct Atom {
  std::int64_t line = 0;
  std::int64_t id = 0;
  std::int64_t molecule = 0;
  int type = 0;
  /// Whether `mass` is still a density, and another section has the atom's size.
  bool needs_size = false;
  /// None if the type gives it.
  std::optional<double> mass{};
  Vector3 position{};
  Index3 image{};
};

/// Particles with a section of their own, which the header counts under the same name.
struct Shape {
  std::string_view section;
  std::string_view style;
  /// The column that tells them from other atoms.
  std::string_view flag;
  /// On each line of the section, after the id.
  std::size_t numbers;
  /// What LAMMPS multiplies the density of the other atoms by.
  double plain_size;
};

inline constexpr double unit_ball = std::numbers::pi / 6;
inline constexpr Shape shapes[] = {{"ellipsoids", "ellipsoid", "ellipsoid", 7, 1},
                                   {"lines", "line", "line", 4, unit_ball},
                                   {"triangles", "tri", "triangle", 9, unit_ball}};

/// The volume, length or area on a line of the shape's section.
inline double read_size(const TextReader& text, const Shape& shape) {
  if (text.fields().size() != 1 + shape.numbers)
    text.fail("a line of this section needs an id and ", shape.numbers, " numbers");
  const auto at = [&](int column) { return text.real(column, "a length"); };
  if (shape.section == "ellipsoids") return unit_ball * at(1) * at(2) * at(3);
  if (shape.section == "lines") return std::hypot(at(3) - at(1), at(4) - at(2));
  const Vector3 a{at(4) - at(1), at(5) - at(2), at(6) - at(3)};
  const Vector3 b{at(7) - at(1), at(8) - at(2), at(9) - at(3)};
  return std::sqrt(std::abs(dot(a, a) * dot(b, b) - dot(a, b) * dot(a, b))) / 2;
}

class AtomLines {
 public:
  explicit AtomLines(const AtomStyle& style)
      : style_(style),
        molecule_(style.column("mol")),
        type_(style.column("type")),
        mass_(std::max(style.column("mass"), style.column("density"))),
        diameter_(style.column("diameter")),
        position_{style.column("x"), style.column("y"), style.column("z")} {
    for (const Shape& shape : shapes) {
      if (style.column(shape.flag) < 0) continue;
      shape_ = &shape;
      flag_ = style.column(shape.flag);
    }
  }

  const AtomStyle& style() const { return style_; }
  bool has_molecules() const { return molecule_ >= 0; }
  /// Null for a style without one.
  const Shape* shape() const { return shape_; }

  void read(const TextReader& text, const AtomTypes& types) {
    const int found = int(text.fields().size());
    if (atoms.empty()) has_images_ = found > style_.count();
    if (const int needed = style_.count() + (has_images_ ? 3 : 0); found != needed)
      text.fail("this line has ", found, " columns, but atoms of the style ", style_.name(),
                " need ", needed, " here");
    Atom atom{text.line_number(), text.long_integer(0, "the id", 1, INT64_MAX)};
    if (has_molecules())
      atom.molecule = text.long_integer(molecule_, "the molecule", INT64_MIN, INT64_MAX);
    atom.type = types.read(text, type_);
    for (int axis = 0; axis < 3; ++axis) {
      atom.position[axis] = text.real(position_[axis], "a coordinate");
      if (has_images_)
        atom.image[axis] =
            text.integer(style_.count() + axis, "an image flag", INT32_MIN, INT32_MAX);
    }
    if (mass_ >= 0) {
      atom.needs_size = shape_ != nullptr && text.integer(flag_, shape_->flag, 0, 1) == 1;
      atom.mass = text.real(mass_, "the mass or density") * (atom.needs_size ? 1 : size_of(text));
    }
    atoms.push_back(atom);
  }

  std::vector<Atom> atoms;

 private:
  double size_of(const TextReader& text) const {
    const double diameter = diameter_ < 0 ? 0 : text.real(diameter_, "the diameter");
    if (diameter != 0) return unit_ball * diameter * diameter * diameter;
    // A point particle has its mass in place of a density.
    return shape_ != nullptr ? shape_->plain_size : 1;
  }

  AtomStyle style_;
  int molecule_;
  int type_;
  int mass_;
  int diameter_;
  Index3 position_;
  const Shape* shape_ = nullptr;
  int flag_ = -1;
  bool has_images_ = false;
};

}  // namespace psammos::com
