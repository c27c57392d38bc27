#include "scf/arithmetic.hpp"

#include <cmath>
#include <psammos/core/text.hpp>
#include <psammos/core/traps.hpp>

namespace psammos::scf {
namespace {

/// The last of `operators` that is outside all brackets and has a left operand.
std::size_t last_operator(std::string_view formula, std::string_view operators) {
  int depth = 0;
  for (std::size_t i = formula.size(); i-- > 1;) {
    depth += int(formula[i] == ')') - int(formula[i] == '(');
    const char before = formula[i - 1];
    if (depth == 0 && operators.contains(formula[i]) &&
        (('0' <= before && before <= '9') || before == '.' || before == ')'))
      return i;
  }
  return 0;
}

/// Not a number if the formula is not valid.
double value_of(std::string_view formula) {
  for (const std::string_view operators : {"+-", "*/", "^"}) {
    if (operators == "^" && formula.starts_with('-')) return -value_of(formula.substr(1));
    const std::size_t at = last_operator(formula, operators);
    if (at == 0) continue;
    const double a = value_of(formula.substr(0, at));
    const double b = value_of(formula.substr(at + 1));
    if (std::isnan(a + b)) return NAN;
    const char sign = formula[at];
    return sign == '+'   ? a + b
           : sign == '-' ? a - b
           : sign == '*' ? a * b
           : sign == '/' ? a / b
                         : std::pow(a, b);
  }
  if (formula.starts_with('(') && formula.ends_with(')'))
    return value_of(formula.substr(1, formula.size() - 2));
  return parse_real(formula).value_or(NAN);
}

}  // namespace

std::optional<double> evaluate(std::string_view formula) {
  constexpr std::size_t longest = 200;
  const WithoutTraps without_traps;
  const double value = formula.size() <= longest ? value_of(formula) : NAN;
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace psammos::scf
