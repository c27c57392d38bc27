// UPF version 1: values in a fixed order, each line followed by a remark.
#include "upf_sections.hpp"

namespace psammos::planewave::detail {
namespace {

/// Lines with tags are passed over, since the order of the values says all.
constexpr std::string_view tag_mark = "<";

TextReader& next(TextReader& text, std::string_view what) {
  text.expect_record(what, tag_mark);
  return text;
}

std::vector<double> read_numbers(TextReader& text, std::size_t count) {
  std::vector<double> values;
  while (values.size() < count) {
    next(text, "the last number of a function");
    for (std::size_t i = 0; i < text.fields().size(); ++i)
      values.push_back(text.real(i, "a value"));
  }
  if (values.size() > count) text.fail("a function has more than ", count, " numbers");
  return values;
}

/// Four parts, a short name and a remark; or else any name in the first 21 columns.
std::string read_functional(const TextReader& text) {
  constexpr std::size_t parts = 4;
  const auto& fields = text.fields();
  const bool has_parts =
      fields.size() > parts + 1 && lower_case(fields[parts + 1]).starts_with("exchange");
  std::string name;
  for (const std::string_view word : has_parts ? std::vector(fields.begin(), fields.begin() + parts)
                                               : split(text.line().substr(0, 21)))
    name += concat(name.empty() ? "" : " ", word);
  return name;
}

/// Old scalar files have this section too, with a j that is not l +- 1/2.
bool states_j(const Section& file) {
  const auto section = file.find("PP_ADDINFO");
  if (!section) return false;
  // An orbital's line is label, n, l, j and occupation. A projector's is l and j.
  for (TextReader text = section->lines(); text.next_record(tag_mark);) {
    const std::size_t count = text.fields().size();
    if (count != 5 && count != 2) continue;
    const std::size_t l = count == 5 ? 2 : 0;
    if (std::abs(std::abs(text.real(l + 1, "j") - text.real(l, "l")) - 0.5) > 1e-7) return false;
  }
  return true;
}

struct Header {
  bool ultrasoft;
  int l_max;
  int orbitals;
  int projectors;
};

Header read_header(const Section& file, UpfContents& contents) {
  TextReader text = file.get("PP_HEADER").lines();
  next(text, "the version");
  contents.pseudo.element = next(text, "the element").fields()[0];
  const std::string type = lower_case(next(text, "the type").fields()[0]);
  refuse_unsupported(file, type == "paw", states_j(file));
  if (type != "us" && type != "nc" && type != "sl" && type != "1/r")
    text.fail("the type '", text.fields()[0], "' is unknown");
  contents.pseudo.coulomb = type == "1/r";
  const auto core = parse_logical(next(text, "the core correction").fields()[0]);
  if (!core) text.fail("the core correction must be T or F");
  contents.has_core = core.value_or(false);
  contents.pseudo.functional = read_functional(next(text, "the functional"));
  contents.pseudo.valence = next(text, "the valence").real(0, "the valence");
  next(text, "the total energy");
  next(text, "the suggested cut-offs");
  const int l_max = next(text, "the highest l").integer(0, "the highest l", -1, highest_l);
  contents.points = next(text, "the mesh size").integer(0, "the mesh size", 3, most_mesh_points);
  const int orbitals =
      next(text, "the counts").integer(0, "the number of wavefunctions", 0, most_projectors);
  return {type == "us", l_max, orbitals,
          text.integer(1, "the number of projectors", 0, most_projectors)};
}

void read_projectors(const Section& nonlocal, int count, UpfContents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  for (const Section& beta : nonlocal.all("PP_BETA")) {
    TextReader text = beta.lines();
    const int l = next(text, "the projector's l").integer(1, "the projector's l", 0, highest_l);
    const int points = next(text, "its length").integer(0, "its length", 3, int(contents.points));
    pseudo.projectors.push_back({l, read_numbers(text, points)});
    pseudo.projectors.back().values.resize(contents.points);
    pseudo.projector_points = std::max(pseudo.projector_points, points);
  }
  if (int(pseudo.projectors.size()) != count)
    nonlocal.fail("it has ", pseudo.projectors.size(), " projectors, not ", count);

  TextReader text = nonlocal.get("PP_DIJ").lines();
  pseudo.d.resize(std::size_t(count) * count);
  for (int left = next(text, "the count").integer(0, "the count", 0, count * count); left > 0;
       --left) {
    const int i = next(text, "the last element").integer(0, "the row", 1, count) - 1;
    const int j = text.integer(1, "the column", 1, count) - 1;
    pseudo.d[i * count + j] = pseudo.d[j * count + i] = text.real(2, "the element");
  }
  if (text.next_record(tag_mark)) text.fail("it has more elements than it counts");
}

void read_augmentation(const Section& section, const Header& header, UpfContents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  const int count = header.projectors;
  TextReader text = section.lines();
  const int coefficients = next(text, "nqf").integer(0, "nqf", 0, most_coefficients);
  for (int l = 0; coefficients > 0 && l <= 2 * header.l_max; ++l)
    contents.inner_radii.push_back(next(text, "rinner").real(1, "rinner"));
  pseudo.q.resize(pseudo.d.size());
  for (int i = 0; i < count; ++i) {
    for (int j = i; j < count; ++j) {
      next(text, "the last pair").integer(0, "the pair's first index", i + 1, i + 1);
      text.integer(1, "the pair's second index", j + 1, j + 1);
      pseudo.q[i * count + j] = pseudo.q[j * count + i] = next(text, "Q_int").real(0, "Q_int");
      const std::vector<double> function = read_numbers(text, contents.points);
      for_coupled_l(pseudo, i, j, [&](int l) { pseudo.augmentation[{i, j, l}] = function; });
      if (coefficients > 0)
        contents.inner_polynomials[{i, j}] =
            read_numbers(text, coefficients * contents.inner_radii.size());
    }
  }
}

}  // namespace

UpfContents read_version_1(const Section& file) {
  UpfContents contents;
  const Header header = read_header(file, contents);
  if (header.projectors > 0) read_projectors(file.get("PP_NONLOCAL"), header.projectors, contents);
  if (header.ultrasoft) read_augmentation(file.get("PP_QIJ"), header, contents);
  if (header.orbitals == 0) return contents;
  TextReader text = file.get("PP_PSWFC").lines();
  for (int orbital = 0; orbital < header.orbitals; ++orbital) {
    // The label before l may be blank; the occupation after it is never a whole number.
    const std::size_t field =
        parse_integer(next(text, "the last wavefunction").field(1, "l")) ? 1 : 0;
    const int l = text.integer(field, "the wavefunction's l", 0, highest_l);
    contents.pseudo.orbitals.push_back({l, read_numbers(text, contents.points)});
  }
  return contents;
}

}  // namespace psammos::planewave::detail
