// From CP2K's arrays to psammos's types.
#pragma once

#include <psammos/grid/task_list.hpp>

#include "cp2k_interface.hpp"

namespace psammos::cp2k {

/// Item `index` of a flat array of triples.
template <class T>
Triple<T> triple(const T* flat, std::size_t index) {
  return {flat[3 * index], flat[3 * index + 1], flat[3 * index + 2]};
}

grid::BasisSet translate(const BasisSet& basis);

/// CP2K reads only the diagonal of an orthorhombic cell's steps.
Matrix3 translate_steps(const double* steps, bool orthorhombic);

}  // namespace psammos::cp2k
