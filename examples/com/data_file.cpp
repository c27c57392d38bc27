#include "com/data_file.hpp"

#include <algorithm>
#include <set>

#include "com/atom_lines.hpp"

namespace psammos::com {
namespace {

constexpr std::string_view name_the_style =
    "give --atom-style a style, 'hybrid' with its sub-styles, or columns such as 'id type q x y z'";

bool is_among(std::string_view word, std::string_view words) {
  const auto all = split(words);
  return std::ranges::contains(all, lower_case(word));
}

class DataReader {
 public:
  DataReader(const std::filesystem::path& file, const std::string& atom_style)
      : text_(file, TextReader::Streaming()) {
    if (atom_style.empty()) return;
    const auto style = AtomStyle::from(atom_style);
    if (!style) fail("the atom style '", atom_style, "' is not supported; ", name_the_style);
    readings_.emplace_back(*style);
  }

  DataFile read() {
    // The first line is a title.
    text_.next_line();
    if (text_.line().starts_with("ITEM:")) text_.fail("this is a dump; give the data file first");
    while (next() && (starts_with_number() || names_the_box())) read_header_line();
    if (!counts_.contains("atoms"))
      text_.fail("the header, which follows one title line, has no number of atoms");
    types_.count = int(count_of("atom types"));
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

  bool starts_with_number() const { return parse_real(text_.fields()[0]).has_value(); }

  bool names_the_box() const {
    return is_among(text_.fields().back(), "xhi yhi zhi yz avec bvec cvec origin");
  }

  bool is_heading() const {
    return std::ranges::none_of(
        text_.fields(), [](std::string_view field) { return parse_real(field).has_value(); });
  }

  /// Keywords have only ASCII words. That keeps a damaged number from passing as one.
  std::string keyword_from(std::size_t first) const {
    std::string words;
    for (std::size_t i = first; i < text_.fields().size(); ++i) {
      const std::string word = lower_case(text_.fields()[i]);
      if (word[0] < 'a' || word[0] > 'z' ||
          std::ranges::any_of(word, [](unsigned char c) { return c > 127; }))
        text_.fail("'", text_.fields()[i], "' is neither a number nor a keyword in ASCII");
      words += (i > first ? " " : "") + word;
    }
    return words;
  }

  std::int64_t count_of(const std::string& key) const {
    return counts_.contains(key) ? counts_.at(key) : 0;
  }

  void read_header_line() {
    std::size_t numbers = 0;
    while (numbers < text_.fields().size() && parse_real(text_.fields()[numbers])) ++numbers;
    const std::string key = keyword_from(numbers);
    if (is_among(key, "mass com inertia")) text_.fail("this is a molecule file, not a data file");
    if (!header_keys_.insert(key).second) text_.fail("the header has '", key, "' twice");
    const auto value = [&](int i) { return text_.real(i, key); };
    for (int axis = 0; axis < 3; ++axis) {
      const char letter = "xyz"[axis];
      if (key == concat(letter, "lo ", letter, "hi") && numbers == 2) {
        if (value(1) <= value(0)) text_.fail("the box has no positive length in ", letter);
        return void(cell_[axis][axis] = value(1) - value(0));
      }
      if (key == concat("abc"[axis], "vec") && numbers == 3)
        return void(cell_[axis] = {value(0), value(1), value(2)});
    }
    if (key == "xy xz yz" && numbers == 3) {
      cell_[1][0] = value(0);
      cell_[2][0] = value(1);
      cell_[2][1] = value(2);
    } else if (numbers == 1 && !key.empty() && !names_the_box()) {
      const bool is_limited = key == "atoms" || key == "atom types";
      counts_[key] = text_.long_integer(0, concat("the number of ", key), 0,
                                        is_limited ? most_atoms : INT64_MAX);
    } else if (key != "abc origin") {
      text_.fail("this is not a line of a data file's header");
    }
  }

  static const Shape* shape_of(std::string_view section) {
    for (const Shape& shape : shapes) {
      if (shape.section == section) return &shape;
    }
    return nullptr;
  }

  /// The header's count that gives a section's lines, if there is one to check.
  std::optional<std::int64_t> length_of(const std::string& section) const {
    if (section == "velocities") return count_of("atoms");
    if (section == "masses" || section == "atom type labels") return types_.count;
    // A body takes any number of lines.
    if (section == "bodies" || !counts_.contains(section)) return std::nullopt;
    return count_of(section);
  }

  void read_section() {
    const std::string section = keyword_from(0);
    const std::string hint = comment_;
    const std::int64_t heading_line = text_.line_number();
    const auto length = length_of(section);
    if (!length) return skip_section(section);
    if (!seen_.insert(section).second) text_.fail("the section ", text_.line(), " comes twice");
    const Shape* shape = shape_of(section);
    bool more = next();
    // LAMMPS passes over the line after a heading, and some files name their columns there.
    if (more && *length > 0 && text_.line_number() == heading_line + 1 && is_heading())
      more = next();
    for (std::int64_t i = 0; i < *length; ++i, more = next()) {
      if (!more || is_heading())
        text_.fail("the section of ", section, " ends after ", i, " of its ", *length, " lines");
      if (section == "masses") {
        read_mass();
      } else if (section == "atoms") {
        read_atom(hint);
      } else if (section == "atom type labels") {
        types_.by_label[std::string(text_.field(1, "the label"))] = types_.read(text_, 0);
      } else if (shape != nullptr) {
        read_shape(*shape);
      } else {
        text_.real(0, "the id");
      }
    }
    if (more && !is_heading())
      text_.fail("the section of ", section, " has more than its ", *length, " lines");
  }

  /// Force fields, and the sections that fixes define.
  void skip_section(const std::string& section) {
    if (section == "coords") text_.fail("this is a molecule file, not a data file");
    if (text_.fields().size() > 3) text_.fail("this is not the name of a section");
    while (next() && !is_heading()) {
      if (names_the_box()) text_.fail("the box must come before the section '", section, "'");
    }
  }

  void read_mass() {
    if (text_.fields().size() != 2) text_.fail("a line of Masses has a type and a mass");
    const double mass = text_.real(1, "the mass");
    if (mass < 0) text_.fail("the mass is negative");
    if (!masses_.emplace(types_.read(text_, 0), mass).second)
      text_.fail("the type ", text_.fields()[0], " comes twice");
  }

  void read_shape(const Shape& shape) {
    if (readings_.empty() || readings_[0].shape() != &shape)
      text_.fail("this section must follow atoms of the style ", shape.style);
    const std::int64_t id = text_.long_integer(0, "the id", 1, INT64_MAX);
    if (!sizes_.emplace(id, read_size(text_, shape)).second)
      text_.fail("the id ", id, " comes twice");
  }

  /// Without a name, only the usual styles are tried: the rarer ones have the same column counts.
  std::string_view likely_styles() const {
    for (const Shape& shape : shapes) {
      if (count_of(std::string(shape.section)) > 0) return shape.style;
    }
    if (count_of("bodies") > 0) return "body";
    return count_of("bonds") > 0 ? "molecular full" : "atomic charge molecular full";
  }

  void choose_styles(const std::string& hint) {
    if (const auto style = AtomStyle::from(hint)) {
      if (style->name().starts_with("spin"))
        text_.fail(
            "the style spin has had two orders of its columns; give --atom-style spin, or "
            "for the older one 'id type sp x y z spx spy spz'");
      readings_.emplace_back(*style);
      return;
    }
    if (const auto words = split(hint); words.size() == 1)
      text_.fail("the atom style '", words[0], "' does not tell the columns; ", name_the_style);
    is_guessed_ = true;
    const int columns = int(text_.fields().size());
    for (const std::string_view name : split(likely_styles())) {
      const auto style = AtomStyle::from(name);
      if (style && (style->count() == columns || style->count() + 3 == columns))
        readings_.emplace_back(*style);
    }
    if (readings_.empty())
      text_.fail("the file names no atom style, and no usual one has these ", columns, " columns; ",
                 name_the_style);
  }

  /// A style that does not fit a line drops out.
  void read_atom(const std::string& hint) {
    if (readings_.empty()) choose_styles(hint);
    for (auto reading = readings_.begin(); reading != readings_.end();) {
      try {
        reading->read(text_, types_);
        ++reading;
      } catch (const Error& error) {
        if (!is_guessed_) throw;
        if (readings_.size() == 1)
          fail(error.what(), "; if the style is not ", reading->style().name(), ", ",
               name_the_style);
        reading = readings_.erase(reading);
      }
    }
  }

  template <class... Parts>
  [[noreturn]] void fail_at(const Atom& atom, const Parts&... message) const {
    fail(text_.name(), ':', atom.line, ": ", message...);
  }

  double mass_of(const Atom& atom) const {
    if (!atom.mass) {
      if (masses_.contains(atom.type)) return masses_.at(atom.type);
      fail_at(atom, "the type ", atom.type, " has no mass; add a section Masses",
              is_guessed_ ? ", or give --atom-style if each atom has its own" : "");
    }
    if (atom.needs_size && !sizes_.contains(atom.id))
      fail_at(atom, "no later section gives the size of the atom ", atom.id);
    const double mass = *atom.mass * (atom.needs_size ? sizes_.at(atom.id) : 1);
    if (!std::isfinite(mass) || mass < 0) fail_at(atom, "the mass is negative, or overflows");
    return mass;
  }

  DataFile finish() {
    if (readings_.empty() || readings_[0].atoms.empty()) text_.fail("the file ends with no atoms");
    std::vector<Atom>& atoms = readings_[0].atoms;
    if (readings_.size() > 1)
      fail_at(atoms[0], "the columns fit both ", readings_[0].style().name(), " and ",
              readings_[1].style().name(), "; choose with --atom-style");
    for (const char* section : {"bonds", "angles", "dihedrals", "impropers"}) {
      if (count_of(section) > 0 && !seen_.contains(section))
        text_.fail("the file ends before its ", section);
    }
    std::ranges::stable_sort(atoms, {}, &Atom::id);
    DataFile data{{}, {text_.name(), {}, Lattice(cell_, text_.name() + ": the box"), {}, {}}};
    Topology& topology = data.topology;
    for (const Atom& atom : atoms) {
      if (!topology.ids.empty() && topology.ids.back() == atom.id)
        fail_at(atom, "the id ", atom.id, " comes twice");
      topology.ids.push_back(atom.id);
      if (readings_[0].has_molecules()) topology.molecules.push_back(atom.molecule);
      topology.types.push_back(atom.type);
      topology.masses.push_back(mass_of(atom));
      data.frame.positions.push_back(atom.position);
      data.frame.images.push_back(atom.image);
    }
    return data;
  }

  TextReader text_;
  std::string comment_;
  std::set<std::string> header_keys_;
  std::map<std::string, std::int64_t> counts_;
  std::set<std::string> seen_;
  Matrix3 cell_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  AtomTypes types_;
  /// By type.
  std::map<int, double> masses_;
  /// By id.
  std::map<std::int64_t, double> sizes_;
  /// One for each style that fits so far.
  std::vector<AtomLines> readings_;
  bool is_guessed_ = false;
};

}  // namespace

DataFile read_data_file(const std::filesystem::path& file, const std::string& atom_style) {
  return DataReader(file, atom_style).read();
}

}  // namespace psammos::com
