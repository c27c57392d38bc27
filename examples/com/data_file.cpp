#include "com/data_file.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <psammos/core/text.hpp>
#include <set>

namespace psammos::com {
namespace {

/// The columns of a line of Atoms, before any image flags; -1 for one that is not there.
struct Style {
  std::string_view names;
  int columns;
  int molecule;
  int type;
  int x;
  /// Followed by the density.
  int diameter = -1;
};

constexpr Style styles[] = {
    {"atomic", 5, -1, 1, 2}, {"charge", 6, -1, 1, 3},    {"molecular bond angle", 6, 1, 2, 3},
    {"full", 7, 1, 2, 4},    {"sphere", 7, -1, 1, 4, 2}, {"dipole", 9, -1, 1, 3}};

struct Atom {
  std::int64_t id;
  std::int64_t molecule;
  int type;
  /// Negative if the type gives it.
  double mass;
  Vector3 position;
  Index3 image;
  std::int64_t line;
};

class DataReader {
 public:
  DataReader(const std::filesystem::path& file, std::string atom_style)
      : text_(file, TextReader::Streaming()), style_name_(std::move(atom_style)) {}

  DataFile read() {
    // The first line is a title.
    if (!text_.next_line()) text_.fail("the file is empty");
    if (text_.line().starts_with("ITEM:")) text_.fail("this is a dump; give the data file first");
    while (next() && parse_real(text_.fields()[0])) read_header_line();
    if (!counts_.contains("atoms")) text_.fail("the header has no number of atoms");
    while (!text_.fields().empty()) read_section();
    return finish();
  }

 private:
  /// Keeps the comment, which after Atoms names the style.
  bool next() {
    while (text_.next_line()) {
      const std::size_t mark = text_.line().find('#');
      comment_ = mark == std::string_view::npos ? "" : text_.line().substr(mark + 1);
      text_.drop_comment("#");
      if (!text_.fields().empty()) return true;
    }
    return false;
  }

  std::string words_from(std::size_t first) const {
    std::string words;
    for (std::size_t i = first; i < text_.fields().size(); ++i)
      words += (i > first ? " " : "") + lower_case(text_.fields()[i]);
    return words;
  }

  void read_header_line() {
    std::size_t numbers = 0;
    while (numbers < text_.fields().size() && parse_real(text_.fields()[numbers])) ++numbers;
    const std::string key = words_from(numbers);
    const auto value = [&](int i) { return text_.real(i, key); };
    for (int axis = 0; axis < 3; ++axis) {
      const char letter = "xyz"[axis];
      if (key == concat(letter, "lo ", letter, "hi") && numbers == 2)
        return void(cell_[axis][axis] = value(1) - value(0));
      if (key == concat("abc"[axis], "vec") && numbers == 3)
        return void(cell_[axis] = {value(0), value(1), value(2)});
    }
    if (key == "xy xz yz" && numbers == 3) {
      cell_[1][0] = value(0);
      cell_[2][0] = value(1);
      cell_[2][1] = value(2);
    } else if (numbers == 1 && !key.empty()) {
      counts_[key] = text_.long_integer(0, key, 0, key == "atoms" ? most_atoms : INT64_MAX);
    } else if (key != "abc origin") {
      text_.fail("this is not a line of a data file's header");
    }
  }

  /// The header's count that gives a section's length, if there is one to check.
  std::optional<std::int64_t> length_of(const std::string& section) {
    if (section == "velocities") return counts_["atoms"];
    if (section == "masses" || section == "atom type labels") return counts_["atom types"];
    return counts_.contains(section) ? std::optional(counts_[section]) : std::nullopt;
  }

  void read_section() {
    const std::string section = words_from(0);
    const std::string hint = comment_;
    const auto length = length_of(section);
    if (!length) {
      if (!section.ends_with("coeffs") && !section.ends_with("labels") && text_.fields().size() > 3)
        text_.fail("this is not the name of a section");
      while (next() &&
             (parse_real(text_.fields()[0]) || (section.ends_with("coeffs") && !is_heading()))) {
      }
      return;
    }
    if (!seen_.insert(section).second) text_.fail("the section ", text_.line(), " comes twice");
    for (std::int64_t i = 0; i < *length; ++i) {
      if (!next() || (section != "masses" && !parse_real(text_.fields()[0])) || is_heading())
        text_.fail("the section of ", section, " ends after ", i, " of its ", *length, " lines");
      if (section == "atoms") read_atom(hint);
      if (section == "masses") read_mass();
      if (section == "atom type labels")
        labels_[std::string(text_.field(1, "the label"))] = type_in(0);
    }
    if (next() && parse_real(text_.fields()[0]))
      text_.fail("the section of ", section, " has more than its ", *length, " lines");
  }

  bool is_heading() const {
    return std::none_of(text_.fields().begin(), text_.fields().end(),
                        [](std::string_view field) { return parse_real(field).has_value(); });
  }

  int type_in(int column) {
    const std::string_view field = text_.field(column, "the type");
    if (const auto found = labels_.find(field); found != labels_.end()) return found->second;
    return text_.integer(column, "the type", 1,
                         int(std::min<std::int64_t>(counts_["atom types"], INT32_MAX)));
  }

  void read_mass() {
    if (text_.fields().size() != 2) text_.fail("a line of Masses has a type and a mass");
    const double mass = text_.real(1, "the mass");
    if (mass < 0) text_.fail("the mass is negative");
    masses_[type_in(0)] = mass;
  }

  /// Six columns may have a molecule or a charge, and seven be those of full or of sphere.
  std::string guess_style() {
    const std::size_t columns = text_.fields().size() - (text_.fields().size() > 7 ? 3 : 0);
    if (columns == 5) return "atomic";
    if (columns == 6 && counts_["bonds"] > 0) return "molecular";
    if (columns == 6 && !parse_integer(text_.fields()[2]) && labels_.empty()) return "charge";
    if (columns == 7 && (!masses_.empty() || counts_["bonds"] > 0)) return "full";
    text_.fail("the columns fit more than one atom style, or none; name it with --atom-style");
  }

  const Style* style_named(std::string_view name) const {
    for (const Style& style : styles) {
      const auto names = split(style.names);
      if (std::count(names.begin(), names.end(), lower_case(name.substr(0, name.find('/')))) > 0)
        return &style;
    }
    return nullptr;
  }

  void choose_style(const std::string& hint) {
    const auto words = split(hint);
    // Some programs put the names of the columns there.
    if (style_name_.empty() && !words.empty() &&
        (words.size() == 1 || style_named(words[0]) != nullptr || words[0] == "hybrid"))
      style_name_ = words[0];
    if (style_name_.empty()) style_name_ = guess_style();
    style_ = style_named(style_name_);
    if (style_ == nullptr) {
      text_.fail("the atom style '", style_name_,
                 "' is not supported; --atom-style takes atomic, charge, molecular, bond, angle, "
                 "full, sphere or dipole");
    }
    columns_ = style_->columns + (int(text_.fields().size()) > style_->columns ? 3 : 0);
  }

  void read_atom(const std::string& hint) {
    if (style_ == nullptr) choose_style(hint);
    if (int(text_.fields().size()) != columns_)
      text_.fail("this line has ", text_.fields().size(), " columns, but atoms of the style ",
                 style_name_, " need ", columns_, " here");
    Atom atom{text_.long_integer(0, "the id", 1, INT64_MAX),
              style_->molecule < 0
                  ? 0
                  : text_.long_integer(style_->molecule, "the molecule", INT64_MIN, INT64_MAX),
              type_in(style_->type),
              -1,
              {},
              {},
              text_.line_number()};
    for (int axis = 0; axis < 3; ++axis) {
      atom.position[axis] = text_.real(style_->x + axis, "a coordinate");
      if (columns_ > style_->columns)
        atom.image[axis] =
            text_.integer(style_->columns + axis, "an image flag", INT32_MIN, INT32_MAX);
    }
    if (style_->diameter >= 0) {
      const double diameter = text_.real(style_->diameter, "the diameter");
      // A point particle has its mass in place of a density.
      atom.mass = text_.real(style_->diameter + 1, "the density") *
                  (diameter == 0 ? 1 : std::numbers::pi / 6 * std::pow(diameter, 3));
      if (atom.mass < 0) text_.fail("the mass is negative");
    }
    atoms_.push_back(atom);
  }

  DataFile finish() {
    if (atoms_.empty()) text_.fail("the file ends with no atoms");
    for (const char* section : {"bonds", "angles", "dihedrals", "impropers"}) {
      if (counts_[section] > 0 && !seen_.contains(section))
        text_.fail("the file ends before its ", section);
    }
    std::stable_sort(atoms_.begin(), atoms_.end(),
                     [](const Atom& a, const Atom& b) { return a.id < b.id; });
    DataFile data{{}, {text_.name(), {}, Lattice(cell_, text_.name() + ": the box"), {}, {}}};
    Topology& topology = data.topology;
    for (const Atom& atom : atoms_) {
      require(topology.ids.empty() || topology.ids.back() != atom.id, text_.name(), ':', atom.line,
              ": the id ", atom.id, " comes twice");
      require(atom.mass >= 0 || masses_.contains(atom.type), text_.name(), ':', atom.line,
              ": the section Masses has no mass for the type ", atom.type);
      topology.ids.push_back(atom.id);
      if (style_->molecule >= 0) topology.molecules.push_back(atom.molecule);
      topology.types.push_back(atom.type);
      topology.masses.push_back(atom.mass >= 0 ? atom.mass : masses_[atom.type]);
      data.frame.positions.push_back(atom.position);
      data.frame.images.push_back(atom.image);
    }
    return data;
  }

  TextReader text_;
  std::string style_name_;
  std::string comment_;
  std::map<std::string, std::int64_t> counts_;
  std::set<std::string> seen_;
  std::map<std::string, int, std::less<>> labels_;
  std::map<int, double> masses_;
  Matrix3 cell_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const Style* style_ = nullptr;
  int columns_ = 0;
  std::vector<Atom> atoms_;
};

}  // namespace

DataFile read_data_file(const std::filesystem::path& file, const std::string& atom_style) {
  return DataReader(file, atom_style).read();
}

}  // namespace psammos::com
