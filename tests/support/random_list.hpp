// Seeded random task lists.
#pragma once

#include <psammos/grid/recording.hpp>
#include <string>

namespace psammos::test {

enum class Cell { orthorhombic, triclinic, sixty_degrees, rotated, reversed };

enum class Domain {
  whole,
  /// The whole grid, with borders and random masks.
  masked,
  /// A shifted part of the grid, with borders and random masks.
  slab,
};

struct Recipe {
  Cell cell = Cell::orthorhombic;
  Domain domain = Domain::whole;
  /// The highest l of the two kinds. Their other sets are lower.
  int l_a = 1;
  int l_b = 2;
  int atoms = 3;
  int tasks = 40;
  /// The finer of two levels; the other has about two thirds of these.
  Index3 points{14, 17, 12};
  double step = 0.35;
  /// The range of the primitives' exponents.
  double least_exponent = 0.6;
  double most_exponent = 3;
  /// A task's radius r has exponent r^2 between half of this and this.
  double decay = 10;
  std::uint64_t seed = 1;
};

/// A list with a density and a potential. A tenth of the tasks span the highest sets.
grid::Recording random_input(const Recipe& recipe);

std::string name_of(const Recipe& recipe);

}  // namespace psammos::test
