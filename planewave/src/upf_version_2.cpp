// UPF version 2: attributes, and one section per function.
#include "upf_sections.hpp"

namespace psammos::planewave::detail {
namespace {

void read_betas(const Section& nonlocal, int count, UpfContents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  const int points = int(contents.points);
  for (int i = 1; i <= count; ++i) {
    const Section beta = nonlocal.get(concat("PP_BETA.", i));
    pseudo.projectors.push_back(
        {beta.integer("angular_momentum", 0, highest_l), beta.numbers(points)});
    const int cut =
        beta.attribute("cutoff_radius_index") ? beta.integer("cutoff_radius_index", 0, points) : 0;
    pseudo.projector_points = std::max(pseudo.projector_points, cut < 3 ? points : cut);
  }
  pseudo.d = nonlocal.get("PP_DIJ").numbers(std::size_t(count) * count);
}

void read_augmentation(const Section& section, UpfContents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  const int count = int(pseudo.projectors.size());
  pseudo.q = section.get("PP_Q").numbers(pseudo.d.size());
  const bool with_l = section.flag("q_with_l");
  const std::size_t coefficients =
      section.attribute("nqf") ? section.integer("nqf", 0, most_coefficients) : 0;
  std::vector<double> polynomials;
  if (coefficients > 0 && !with_l) {
    // Zero stands for all that the projectors need.
    int channels = section.integer("nqlc", 0, 2 * highest_l + 1);
    const bool is_stated = channels > 0;
    for (const RadialFunction& beta : pseudo.projectors) {
      if (!is_stated) channels = std::max(channels, 2 * beta.l + 1);
    }
    contents.inner_radii = section.get("PP_RINNER").numbers(channels);
    polynomials = section.get("PP_QFCOEF")
                      .numbers(coefficients * contents.inner_radii.size() * pseudo.d.size());
  }
  const auto per_pair = std::ptrdiff_t(coefficients * contents.inner_radii.size());
  for (int i = 0; i < count; ++i) {
    for (int j = i; j < count; ++j) {
      for_coupled_l(pseudo, i, j, [&](int l) {
        const Section function = section.get(with_l ? concat("PP_QIJL.", i + 1, '.', j + 1, '.', l)
                                                    : concat("PP_QIJ.", i + 1, '.', j + 1));
        pseudo.augmentation[{i, j, l}] = function.flag("is_null")
                                             ? std::vector<double>(contents.points)
                                             : function.numbers(contents.points);
      });
      const auto first = polynomials.begin() + (j * count + i) * per_pair;
      if (per_pair > 0) contents.inner_polynomials[{i, j}].assign(first, first + per_pair);
    }
  }
}

}  // namespace

UpfContents read_version_2(const Section& file) {
  const Section header = file.get("PP_HEADER");
  const std::string type = lower_case(header.text("pseudo_type"));
  refuse_unsupported(file, header.flag("is_paw") || type == "paw", header.flag("has_so"));
  UpfContents contents;
  Pseudopotential& pseudo = contents.pseudo;
  pseudo.element = header.text("element");
  pseudo.functional = header.text("functional");
  pseudo.valence = header.real("z_valence");
  pseudo.coulomb = header.flag("is_coulomb");
  contents.has_core = header.flag("core_correction");
  contents.points = header.integer("mesh_size", 3, most_mesh_points);
  const int projectors = header.integer("number_of_proj", 0, most_projectors);
  if (projectors > 0) read_betas(file.get("PP_NONLOCAL"), projectors, contents);
  if (header.flag("is_ultrasoft") || type.starts_with("us"))
    read_augmentation(file.get("PP_AUGMENTATION"), contents);
  for (int i = 1; i <= header.integer("number_of_wfc", 0, most_projectors); ++i) {
    const Section chi = file.get(concat("PP_CHI.", i));
    pseudo.orbitals.push_back({chi.integer("l", 0, highest_l), chi.numbers(contents.points)});
  }
  return contents;
}

}  // namespace psammos::planewave::detail
