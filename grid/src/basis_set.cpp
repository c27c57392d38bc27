#include <algorithm>
#include <cmath>
#include <psammos/core/harmonics.hpp>
#include <psammos/core/monomials.hpp>
#include <psammos/grid/basis_set.hpp>

namespace psammos::grid {
namespace {

constexpr std::string_view comment_marks = "#!";
constexpr int most_sets = 1000;
/// Exponents in a set, and its contractions of one angular momentum.
constexpr int most_per_set = 100;
/// Within these, no norm overflows or vanishes.
constexpr double least_magnitude = 1e-15;
constexpr double largest_magnitude = 1e15;

/// Turns coefficients of normalised primitives into those of r^l Y_lm exp(-exponent r^2) in a
/// normalised function. Returns false if the function is zero.
bool normalise(int l, const std::vector<double>& exponents, std::vector<double>& coefficients) {
  const double power = l + 1.5;
  double norm = 0;
  for (std::size_t p = 0; p < exponents.size(); ++p) {
    for (std::size_t q = 0; q < exponents.size(); ++q) {
      const double a = exponents[p];
      const double b = exponents[q];
      norm += coefficients[p] * coefficients[q] * std::pow(2 * std::sqrt(a * b) / (a + b), power);
    }
  }
  if (norm < least_magnitude * least_magnitude) return false;
  for (std::size_t p = 0; p < exponents.size(); ++p) {
    coefficients[p] *= std::sqrt(2 * std::pow(2 * exponents[p], power) / std::tgamma(power) / norm);
  }
  return true;
}

void append_shell(int l, const std::vector<double>& coefficients, ShellSet& set) {
  for (int m = -l; m <= l; ++m, ++set.function_count) {
    const std::vector<double> harmonic = solid_harmonic(l, m);
    for (const double coefficient : coefficients) {
      const std::size_t first = set.contraction.size() + monomials_up_to(l - 1);
      set.contraction.resize(set.contraction.size() + monomials_up_to(set.l_max));
      for (std::size_t i = 0; i < harmonic.size(); ++i) {
        set.contraction[first + i] = coefficient * harmonic[i];
      }
    }
  }
}

bool is_number(const TextReader& text, std::size_t field) {
  return field < text.fields().size() && parse_real(text.fields()[field]);
}

/// Adds the line's coefficients to the columns, and returns its exponent.
double read_primitive(const TextReader& text, std::vector<std::vector<double>>& columns) {
  const double exponent = text.real(0, "the exponent");
  if (exponent < least_magnitude || exponent > largest_magnitude)
    text.fail("the exponent must be from ", least_magnitude, " to ", largest_magnitude);
  std::size_t field = 1;
  for (std::vector<double>& column : columns) {
    column.push_back(text.real(field++, "a contraction coefficient"));
    if (std::abs(column.back()) > largest_magnitude)
      text.fail("a contraction coefficient is beyond ", largest_magnitude);
  }
  // Columns of zeros that no head counts are in CP2K's own files.
  for (; is_number(text, field); ++field) {
    if (text.real(field, "a contraction coefficient") != 0)
      text.fail("the line has more coefficients than the ", columns.size(),
                " that the head of its set counts");
  }
  return exponent;
}

/// From the current line, which is its head.
ShellSet read_set(TextReader& text) {
  ShellSet set;
  text.integer(0, "the principal quantum number", 0, most_sets);
  set.l_min = text.integer(1, "the lowest angular momentum", 0, max_angular_momentum);
  set.l_max = text.integer(2, "the highest angular momentum", set.l_min, max_angular_momentum);
  const int primitives = text.integer(3, "the number of exponents", 1, most_per_set);
  std::vector<int> shells;
  for (int l = set.l_min; l <= set.l_max; ++l) {
    const int count =
        text.integer(4 + l - set.l_min, "the number of contractions", 0, most_per_set);
    shells.insert(shells.end(), count, l);
  }

  std::vector<std::vector<double>> columns(shells.size());
  for (int p = 0; p < primitives; ++p) {
    text.expect_record("the last exponent of the set", comment_marks);
    set.exponents.push_back(read_primitive(text, columns));
  }
  for (std::size_t s = 0; s < shells.size(); ++s) {
    if (!normalise(shells[s], set.exponents, columns[s])) {
      text.fail("contraction ", s + 1, " of the set that ends here is zero");
    }
    append_shell(shells[s], columns[s], set);
  }
  return set;
}

BasisSet read_sets(TextReader& text) {
  text.expect_record("the number of sets", comment_marks);
  if (is_number(text, 1)) text.fail("the number of sets should be here, on a line of its own");
  const int count = text.integer(0, "the number of sets", 1, most_sets);
  BasisSet basis;
  for (int done = 0; done < count; ++done) {
    if (!text.next_record(comment_marks) || !is_number(text, 0))
      text.fail("the basis set ends after ", done, " of its ", count, " sets");
    ShellSet& set = basis.sets.emplace_back(read_set(text));
    set.first_function = basis.function_count;
    basis.function_count += set.function_count;
  }
  if (text.next_record(comment_marks) && is_number(text, 0) && is_number(text, 1))
    text.fail("the basis set goes on after the ", count, " sets that it counts");
  return basis;
}

}  // namespace

BasisSet read_basis_set(TextReader& text, std::string_view element, std::string_view name) {
  std::string others;
  const auto is_wanted = [&](std::string_view alias) { return equal_ignoring_case(alias, name); };
  // An earlier call leaves the reader on the line after its basis set.
  do {
    const auto& fields = text.fields();
    if (fields.size() < 2 || !equal_ignoring_case(fields[0], element)) continue;
    if (std::any_of(fields.begin() + 1, fields.end(), is_wanted)) return read_sets(text);
    others += concat(' ', fields[1]);
  } while (text.next_record(comment_marks));
  throw BasisNotFound(concat(text.name(), " has no basis set '", name, "' for the element '",
                             element, "'; it has", others.empty() ? " none" : others));
}

BasisSet read_basis_set(const std::filesystem::path& file, std::string_view element,
                        std::string_view name) {
  TextReader text(file);
  return read_basis_set(text, element, name);
}

}  // namespace psammos::grid
