#pragma once

#include <optional>
#include <string_view>

namespace psammos::scf {

/// A number, or a formula with + - * / ^ and brackets, as pw.x takes for positions.
std::optional<double> evaluate(std::string_view formula);

}  // namespace psammos::scf
