// The binary interface of CP2K's grid library, the same from 2024 to 2027. Indices start at 1,
// except block offsets. Arrays of vectors and matrices are flat, rows first.
#pragma once

#include <cstddef>

namespace psammos::cp2k {

struct Buffer {
  std::size_t bytes;
  double* host;
  double* device;
};

struct BasisSet {
  int set_count;
  int function_count;
  /// The row lengths of `contraction` and of `exponents`.
  int most_cartesians;
  int most_primitives;
  const int* l_min;
  const int* l_max;
  const int* primitive_counts;
  const int* function_counts;
  const int* first_functions;
  /// [function][primitive and monomial]
  const double* contraction;
  /// [set][primitive]
  const double* exponents;
};

extern "C" {

/// `*handle` is null, or a list to be replaced.
void grid_create_task_list(bool orthorhombic, int ntasks, int nlevels, int natoms, int nkinds,
                           int nblocks, const int* block_offsets, const double* atom_positions,
                           const int* atom_kinds, const BasisSet* const* basis_sets,
                           const int* levels, const int* atoms_a, const int* atoms_b,
                           const int* sets_a, const int* sets_b, const int* primitives_a,
                           const int* primitives_b, const int* border_masks, const int* blocks,
                           const double* radii, const double* separations, const int* npts_global,
                           const int* npts_local, const int* shifts, const int* border_widths,
                           const double* steps, const double* inverse_steps, void** handle);

void grid_free_task_list(void* handle);

void grid_collocate_task_list(void* handle, int func, int nlevels, const int* npts_local,
                              const Buffer* pab_blocks, Buffer* const* grids);

/// `forces` and `virial` may be null; so may `pab_blocks` if both are.
void grid_integrate_task_list(void* handle, bool compute_tau, int natoms, int nlevels,
                              const int* npts_local, const Buffer* pab_blocks,
                              const Buffer* const* grids, Buffer* hab_blocks, double* forces,
                              double* virial);
}

}  // namespace psammos::cp2k
