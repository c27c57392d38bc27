// Gaussian cube files that cover one period of a cell.
#pragma once

#include <ostream>
#include <psammos/core/text.hpp>

#include "grid/structure.hpp"

namespace psammos::drivers {

/// In bohr, with the values stored x fastest.
struct Cube {
  Vector3 origin{};
  Index3 points{};
  Matrix3 step{};
  std::vector<double> values;
};

Cube read_cube(TextReader& text);
void write_cube(std::ostream& out, const Cube& cube, const Structure& structure,
                std::string_view title);

}  // namespace psammos::drivers
