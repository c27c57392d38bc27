#pragma once

#include <filesystem>
#include <psammos/core/text.hpp>
#include <string_view>
#include <vector>

namespace psammos::grid {

inline constexpr int max_angular_momentum = 7;

/// Contracted functions that share their exponents.
struct ShellSet {
  int l_min = 0;
  int l_max = 0;
  /// Where the set's functions lie among the atom's.
  int first_function = 0;
  int function_count = 0;
  std::vector<double> exponents;
  /// [function][primitive][monomial up to l_max]: the weight of x^i y^j z^k exp(-exponent r^2),
  /// in the order of <psammos/core/monomials.hpp>. Monomials below l_min are ignored.
  std::vector<double> contraction;
};

struct BasisSet {
  int function_count = 0;
  std::vector<ShellSet> sets;
};

/// The file is sound, but has no such basis set.
class BasisNotFound : public Error {
 public:
  using Error::Error;
};

/// Reads a basis set in CP2K's text format. Letter case does not matter in `element` and `name`.
/// The functions are normalised, and ordered by set, l, contraction and m = -l, ..., l.
BasisSet read_basis_set(const std::filesystem::path& file, std::string_view element,
                        std::string_view name);
BasisSet read_basis_set(TextReader& text, std::string_view element, std::string_view name);

}  // namespace psammos::grid
