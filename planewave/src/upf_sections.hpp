// The sections of a UPF file. Files in everyday use are not valid XML: version 1 has no root, and
// free text holds bare ampersands and angle brackets.
#pragma once

#include <optional>
#include <psammos/core/text.hpp>
#include <psammos/planewave/pseudopotential.hpp>

namespace psammos::planewave::detail {

inline constexpr int most_mesh_points = 100'000;
inline constexpr int most_projectors = 64;
inline constexpr int highest_l = 6;
inline constexpr int most_coefficients = 64;
inline constexpr double highest_valence = 200;

/// A stretch of a file's text, which must outlive it.
class Section {
 public:
  Section(std::string file, std::string_view text)
      : file_(std::move(file)), whole_(text), body_(text) {}

  /// The sections of this name within this one, at any depth.
  std::vector<Section> all(const std::string& name) const;
  std::optional<Section> find(const std::string& name) const;
  Section get(const std::string& name) const;

  std::optional<std::string_view> attribute(std::string_view name) const;
  std::string_view text(std::string_view name) const;
  double real(std::string_view name) const;
  int integer(std::string_view name, int lowest, int highest) const;
  /// False if absent.
  bool flag(std::string_view name) const;

  /// The body, which must be exactly this many numbers.
  std::vector<double> numbers(std::size_t count) const;

  /// The body line by line, with the file's line numbers.
  TextReader lines() const;

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... message) const {
    fail_at(attributes_, message...);
  }

 private:
  std::string title() const { return concat("section ", name_, " of ", file_); }
  std::size_t lines_before(std::string_view part) const;

  template <class... Parts>
  [[noreturn]] void fail_at(std::string_view part, const Parts&... message) const {
    psammos::fail(name_.empty() ? file_ : concat(title(), ':', lines_before(part) + 1), ": ",
                  message...);
  }

  std::string file_;
  std::string name_;
  std::string_view whole_;
  std::string_view attributes_;
  std::string_view body_;
};

/// The file's text with blanks for its comments and free text.
std::string read_markup(const std::filesystem::path& file);

/// What both versions say in their own ways. Energies are still in rydberg.
struct UpfContents {
  Pseudopotential pseudo;
  std::size_t points = 0;
  bool has_core = false;

  /// Inside inner_radii[l], r^2 Q is r^(l + 2) times a polynomial in r^2: by pair, [l][power].
  std::vector<double> inner_radii;
  std::map<std::pair<int, int>, std::vector<double>> inner_polynomials;
};

void refuse_unsupported(const Section& file, bool paw, bool fully_relativistic);

/// Calls body(l) for each l that two projectors can couple to.
template <class Body>
void for_coupled_l(const Pseudopotential& pseudo, int i, int j, const Body& body) {
  const int l_i = pseudo.projectors[i].l;
  const int l_j = pseudo.projectors[j].l;
  for (int l = std::abs(l_i - l_j); l <= l_i + l_j; l += 2) body(l);
}

UpfContents read_version_1(const Section& file);
UpfContents read_version_2(const Section& file);

}  // namespace psammos::planewave::detail
