// CP2K's .task files: one product with its expected grid, matrix, forces and virial.
#pragma once

#include <psammos/grid/plan.hpp>

#include "support/numbers.hpp"

namespace psammos::drivers {

struct TaskFile {
  /// Two atoms whose functions are the Cartesian monomials of one primitive each.
  grid::TaskList list;
  grid::Footprint footprint = grid::Footprint::sphere;
  grid::Operator op = grid::Operator::ab;
  /// The density for forces; that for the grid is `scale` times it.
  Numbers density;
  double scale = 1;

  Numbers grid;
  Numbers matrix;
  Numbers forces;
  Numbers virial;
};

TaskFile read_task_file(TextReader& text);

}  // namespace psammos::drivers
