#include "scf/cards.hpp"

#include <algorithm>
#include <numbers>

#include "scf/arithmetic.hpp"
#include "scf/k_points.hpp"
#include "support/units.hpp"

namespace psammos::scf {
namespace {

/// Cards come in any order, so lengths are converted when all have been read.
class CardReader {
 public:
  CardReader(TextReader& text, const Counts& counts, Input& input)
      : text_(text), counts_(counts), input_(input) {}

  void read_card() {
    const auto words = split(text_.line().substr(0, text_.line().find_first_of("!#")), " \t,{}()=");
    const std::string name = words.empty() ? "" : lower_case(words[0]);
    const std::string unit = words.size() > 1 ? lower_case(words[1]) : "";
    if (!units_.emplace(name, unit).second) text_.fail(words[0], " comes twice");
    const auto allow = [&](std::string_view units) {
      const auto known = split(units);
      if (!unit.empty() && !std::ranges::contains(known, unit))
        text_.fail(words[0], ' ', words[1], " is not supported; it takes one of: ", units);
    };
    if (name == "atomic_species") {
      read_species();
    } else if (name == "atomic_positions") {
      allow("alat bohr angstrom crystal");
      read_positions();
    } else if (name == "cell_parameters") {
      allow("alat bohr angstrom cubic hexagonal");
      for (int axis = 0; axis < 3; ++axis) cell_[axis] = vector_in(row("a cell vector", 3, 3), 0);
    } else if (name == "k_points") {
      allow("automatic gamma tpiba crystal");
      if (unit != "gamma") unit == "automatic" ? read_mesh() : read_k_list();
    } else {
      text_.fail("'", text_.fields().front(),
                 "' is not a supported card, or the card before it has more lines than its count");
    }
  }

  KPointCard finish(const Bravais& bravais) {
    for (const char* card : {"ATOMIC_SPECIES", "ATOMIC_POSITIONS"})
      require(units_.contains(lower_case(card)), text_.name(), " has no card ", card);
    require(units_.contains("cell_parameters") != bravais.vectors.has_value(), text_.name(),
            ": CELL_PARAMETERS must be given exactly if ibrav is 0");
    const std::string& unit = units_["cell_parameters"];
    const bool absolute = unit == "bohr" || unit == "angstrom";
    require(bravais.parameter == 0 ? unit != "alat" : !absolute, text_.name(), ": CELL_PARAMETERS ",
            unit, absolute ? " must not have" : " needs", " celldm(1) or A");
    const double scale = bravais.parameter > 0 ? bravais.parameter
                         : unit == "angstrom"  ? drivers::bohr_per_angstrom
                                               : 1;
    for (int axis = 0; axis < 3; ++axis) cell_[axis] = add({}, cell_[axis], scale);
    input_.cell = Lattice(bravais.vectors.value_or(cell_), text_.name() + ": CELL_PARAMETERS");
    const double alat = bravais.parameter > 0 ? bravais.parameter : norm(cell_[0]);
    convert_positions(alat);
    for (KPoint& point : k_points_.list) {
      point.k = units_["k_points"] == "crystal" ? from_crystal(input_.cell, point.k)
                                                : add({}, point.k, 2 * std::numbers::pi / alat);
    }
    return k_points_;
  }

 private:
  using Row = std::vector<std::string_view>;

  Row row(const char* what, std::size_t least, std::size_t most) {
    text_.expect_record(what, "!#");
    for (const std::string_view word : text_.fields()) {
      const Row parts = split(word, ",");
      if (parts.size() == 2 && parse_integer(parts[0]) && parse_integer(parts[1]))
        text_.fail("the comma in ", word,
                   " may stand for a decimal point; write a point, or add a blank");
    }
    Row fields = split(text_.line(), " \t,");
    if (fields.size() < least || fields.size() > most)
      text_.fail(what, " needs ", least, " fields, but this line has ", fields.size());
    return fields;
  }

  double number(std::string_view field) const {
    const auto value = evaluate(field);
    if (!value || std::abs(*value) > 1e6)
      text_.fail("'", field, "' is not a number below a million");
    return *value;
  }

  int whole(std::string_view field, int lowest, int highest) const {
    const auto value = parse_integer(field);
    if (!value || *value < lowest || *value > highest)
      text_.fail("'", field, "' is not a whole number from ", lowest, " to ", highest);
    return int(*value);
  }

  Vector3 vector_in(const Row& fields, std::size_t first) const {
    return {number(fields[first]), number(fields[first + 1]), number(fields[first + 2])};
  }

  void read_species() {
    for (int s = 0; s < counts_.species; ++s) {
      const Row fields = row("each of the ntyp species", 3, 3);
      number(fields[1]);
      if (std::ranges::contains(input_.labels, fields[0]))
        text_.fail("the species ", fields[0], " comes twice");
      input_.labels.emplace_back(fields[0]);
      const auto unquoted = split(fields[2], "'\"");
      input_.pseudopotentials.emplace_back(unquoted.size() == 1 ? unquoted[0] : fields[2]);
    }
  }

  void read_positions() {
    for (int a = 0; a < counts_.atoms; ++a) {
      const Row fields = row("each of the nat atoms", 4, 7);
      if (fields.size() % 3 != 1)
        text_.fail("an atom has a label, three coordinates, and three flags or none");
      // The flags hold atoms in place, which these are anyway.
      for (std::size_t i = 4; i < fields.size(); ++i) whole(fields[i], 0, 1);
      atom_labels_.emplace_back(fields[0], text_.place());
      input_.positions.push_back(vector_in(fields, 1));
    }
  }

  void convert_positions(double alat) {
    const std::string& unit = units_["atomic_positions"];
    const double scale = unit == "bohr"       ? 1
                         : unit == "angstrom" ? drivers::bohr_per_angstrom
                                              : alat;
    for (Vector3& position : input_.positions)
      position = unit == "crystal" ? input_.cell.cartesian(position) : add({}, position, scale);
    const auto& labels = input_.labels;
    for (const auto& atom : atom_labels_) {
      auto found = std::ranges::find(labels, atom.first);
      if (found == labels.end()) {
        found = std::ranges::find_if(
            labels, [&](const auto& label) { return equal_ignoring_case(label, atom.first); });
      }
      require(found != labels.end(), atom.second, ": ", atom.first, " is not in ATOMIC_SPECIES");
      input_.species.push_back(int(found - labels.begin()));
    }
  }

  void read_mesh() {
    const Row fields = row("the mesh with its shifts", 6, 6);
    Index3& mesh = k_points_.mesh;
    for (int axis = 0; axis < 3; ++axis) {
      mesh[axis] = whole(fields[axis], 1, 1000);
      k_points_.shifts[axis] = whole(fields[3 + axis], 0, 1);
    }
    if (mesh[0] * mesh[1] * mesh[2] > most_k_points)
      text_.fail("the mesh has more than ", most_k_points, " points");
  }

  void read_k_list() {
    const int count = whole(row("the number of k-points", 1, 1)[0], 1, most_k_points);
    double total = 0;
    for (int i = 0; i < count; ++i) {
      const Row fields = row("a k-point with its weight", 4, 4);
      k_points_.list.push_back({vector_in(fields, 0), number(fields[3])});
      if (k_points_.list.back().weight < 0) text_.fail("the weight is negative");
      total += k_points_.list.back().weight;
    }
    if (total == 0) text_.fail("all k-points have the weight 0");
    for (KPoint& point : k_points_.list) point.weight = 2 * point.weight / total;
  }

  TextReader& text_;
  Counts counts_;
  Input& input_;
  /// By card.
  std::map<std::string, std::string> units_;
  Matrix3 cell_{};
  /// With their places in the file.
  std::vector<std::pair<std::string, std::string>> atom_labels_;
  KPointCard k_points_;
};

}  // namespace

KPointCard read_cards(TextReader& text, const Counts& counts, const Bravais& bravais,
                      Input& input) {
  CardReader reader(text, counts, input);
  for (bool more = !text.fields().empty(); more; more = text.next_record("!#")) reader.read_card();
  return reader.finish(bravais);
}

}  // namespace psammos::scf
