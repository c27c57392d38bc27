// Symmetric matrices over a task list's functions, between Matrix Market files and blocks.
#pragma once

#include <ostream>
#include <psammos/grid/task_list.hpp>

namespace psammos::drivers {

/// Writes the lower triangle. The blocks are those of the builder: atom a <= atom b.
void write_matrix_market(std::ostream& out, const grid::TaskList& list,
                         const std::vector<grid::Block>& blocks, const std::vector<double>& matrix);

/// Reads a real matrix, sparse or dense, and returns the blocks of its symmetric part: the rest
/// makes no density. Elements between atoms that have no block make none either.
std::vector<double> read_matrix_market(TextReader& text, const grid::TaskList& list,
                                       const std::vector<grid::Block>& blocks);

}  // namespace psammos::drivers
