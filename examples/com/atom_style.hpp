// What the columns of a data file's section Atoms hold, for each of LAMMPS's atom styles.
#pragma once

#include <algorithm>
#include <psammos/core/text.hpp>

namespace psammos::com {

/// The names of the columns before any image flags. Those that matter are id, mol, type, x, y, z,
/// mass, and density with one of diameter, ellipsoid, line and triangle.
class AtomStyle {
 public:
  /// Takes a style's name, "hybrid" with its sub-styles, or the names of the columns. Gives nothing
  /// for other text.
  static std::optional<AtomStyle> from(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto words = split(lower, " \t,:");
    if (words.empty()) return {};
    AtomStyle style;
    style.name_ = words[0];
    if (words[0] == "hybrid") {
      style.add(split("id type x y z"));
      for (const std::string_view word : words) style.add(columns_of(word));
      if (style.count() == 5) return {};
    } else if (words[0] == "id") {
      style.name_ = lower;
      const auto is_image = [](std::string_view word) { return word == "ix" || word == "nx"; };
      style.columns_.assign(words.begin(), std::ranges::find_if(words, is_image));
    } else {
      style.add(columns_of(words[0]));
    }
    for (const char* needed : {"type", "x", "y", "z"}) {
      if (style.column(needed) < 0) return {};
    }
    int sizes = 0;
    for (const char* size : {"diameter", "ellipsoid", "line", "triangle"})
      sizes += int(style.column(size) >= 0);
    return sizes <= 1 ? std::optional(style) : std::nullopt;
  }

  const std::string& name() const { return name_; }
  int count() const { return int(columns_.size()); }

  /// -1 for one that is not there.
  int column(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name);
    return found == columns_.end() ? -1 : int(found - columns_.begin());
  }

 private:
  static std::vector<std::string_view> columns_of(std::string_view name) {
    static constexpr std::string_view styles[][2] = {
        {"atomic", "id type x y z"},
        {"body", "id type body mass x y z"},
        {"bpm/sphere", "id mol type diameter density x y z"},
        {"charge", "id type q x y z"},
        {"dielectric", "id mol type q x y z mux muy muz area ed em epsilon curvature"},
        {"dipole", "id type q x y z mux muy muz"},
        {"dpd", "id type theta x y z"},
        {"edpd", "id type temperature capacity x y z"},
        {"electron", "id type q espin eradius x y z"},
        {"ellipsoid", "id type ellipsoid density x y z"},
        {"full", "id mol type q x y z"},
        {"line", "id mol type line density x y z"},
        {"mdpd", "id type rho x y z"},
        {"mesont", "id mol type previous next mass radius length buckling x y z"},
        {"molecular bond angle", "id mol type x y z"},
        // LAMMPS takes this style's density for the mass.
        {"peri", "id type volume mass x y z"},
        {"smd", "id type mol volume mass kradius cradius x0 y0 z0 x y z"},
        {"sph", "id type rho esph cv x y z"},
        {"sphere", "id type diameter density x y z"},
        {"spin", "id type x y z spx spy spz sp"},
        {"template", "id mol template member type x y z"},
        {"tri", "id mol type triangle density x y z"},
        {"wavepacket", "id type q espin eradius etag re im x y z"}};
    for (const auto& style : styles) {
      for (const std::string_view known : split(style[0])) {
        // An accelerator's suffix changes no column.
        if (name == known || name.starts_with(std::string(known) + '/')) return split(style[1]);
      }
    }
    return {};
  }

  /// Sub-styles share the columns that they have in common.
  void add(const std::vector<std::string_view>& columns) {
    for (const std::string_view name : columns) {
      if (column(name) < 0) columns_.emplace_back(name);
    }
  }

  std::string name_;
  std::vector<std::string> columns_;
};

}  // namespace psammos::com
