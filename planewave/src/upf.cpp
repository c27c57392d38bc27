// What the two versions of UPF share.
#include <algorithm>
#include <cmath>
#include <psammos/core/traps.hpp>

#include "upf_sections.hpp"

namespace psammos::planewave {
namespace {

using detail::Section;
using detail::UpfContents;

void read_mesh_functions(const Section& file, UpfContents& contents) {
  Pseudopotential& pseudo = contents.pseudo;
  const auto function = [&](const char* name) { return file.get(name).numbers(contents.points); };
  pseudo.mesh = {function("PP_R"), function("PP_RAB")};
  const auto& r = pseudo.mesh.r;
  if (r[0] < 0 || std::ranges::adjacent_find(r, std::greater_equal<>()) != r.end()) {
    file.get("PP_R").fail("the radii must rise from zero or more");
  }
  if (std::ranges::min(pseudo.mesh.dr) < 0) file.get("PP_RAB").fail("a step is negative");
  if (!pseudo.coulomb) pseudo.local = function("PP_LOCAL");
  if (contents.has_core) pseudo.core_density = function("PP_NLCC");
  pseudo.valence_density = function("PP_RHOATOM");
}

void fill_in_polynomials(const Section& file, UpfContents& contents) {
  if (contents.inner_radii.empty()) return;
  const WithoutTraps without_traps;
  const auto& r = contents.pseudo.mesh.r;
  for (auto& [key, function] : contents.pseudo.augmentation) {
    const auto [i, j, l] = key;
    if (std::size_t(l) >= contents.inner_radii.size())
      file.get("PP_RINNER").fail("it has no radius for l = ", l);
    const std::vector<double>& all = contents.inner_polynomials[{i, j}];
    const std::size_t count = all.size() / contents.inner_radii.size();
    for (std::size_t point = 0; point < r.size() && r[point] < contents.inner_radii[l]; ++point) {
      double sum = 0;
      for (std::size_t power = count; power-- > 0;)
        sum = sum * r[point] * r[point] + all[l * count + power];
      function[point] = sum * std::pow(r[point], l + 2);
      if (!std::isfinite(function[point])) file.get("PP_RINNER").fail("Q overflows inside it");
    }
  }
}

}  // namespace

void detail::refuse_unsupported(const Section& file, bool paw, bool fully_relativistic) {
  if (paw)
    file.fail(
        "this is a PAW data set; only norm-conserving and ultrasoft potentials are supported");
  if (fully_relativistic)
    file.fail(
        "this potential is fully relativistic, which is not supported; use its scalar-relativistic "
        "version");
}

Pseudopotential read_upf(const std::filesystem::path& path) {
  const std::string text = detail::read_markup(path);
  const Section file(path.string(), text);
  const std::vector<Section> headers = file.all("PP_HEADER");
  if (headers.empty()) file.fail("this is not a UPF file: it has no section PP_HEADER");
  UpfContents contents = headers.front().attribute("element") ? detail::read_version_2(file)
                                                              : detail::read_version_1(file);
  if (contents.pseudo.valence < 0 || contents.pseudo.valence > detail::highest_valence)
    headers.front().fail("the valence must be from 0 to ", detail::highest_valence);
  read_mesh_functions(file, contents);
  fill_in_polynomials(file, contents);
  for (double& energy : contents.pseudo.local) energy /= 2;
  for (double& energy : contents.pseudo.d) energy /= 2;
  return contents.pseudo;
}

}  // namespace psammos::planewave
