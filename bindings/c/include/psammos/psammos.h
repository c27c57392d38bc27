/** @file
 * The C interface to the plane-wave Hamiltonian, the augmentation operator and the group
 * reductions, in double precision.
 *
 * Any array may lie in host or in device memory. A call that is given host memory copies it and
 * waits; with device memory alone it blocks only where its C++ counterpart does. No pointer is kept
 * after a call. Complex numbers are pairs of doubles. In a shape such as (3, atoms), the first
 * index runs fastest. Indices start at the context's index base.
 */
#ifndef PSAMMOS_PSAMMOS_H
#define PSAMMOS_PSAMMOS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using, readability-identifier-naming)

/** What every call returns, except the two that return text. */
enum psammos_status {
  PSAMMOS_SUCCESS = 0,
  /** Bad input, or a failure of a library or of the device. */
  PSAMMOS_ERROR = 1,
  /** psammos is not initialised, or a handle is not that of a live object. */
  PSAMMOS_BAD_HANDLE = 2,
  /** The eigensolver stopped early. Its outputs are valid. */
  PSAMMOS_NOT_CONVERGED = 3
};

/** Why this thread's latest call that did not succeed failed. Indices in it start at 0. */
const char* psammos_last_error(void);

const char* psammos_version(void);

/** Starts Kokkos, unless that is running. `device` is a GPU's number, or -1 for Kokkos's choice.
 * Calls nest, and may follow psammos_finalize. */
int psammos_initialize(int device);

/** The outermost call destroys all objects. A Kokkos that psammos started ends with the program. */
int psammos_finalize(void);

/** @name Contexts
 * An object takes its stream, index base and ranks from the context that it is created on. */
/** @{ */
typedef struct psammos_context {
  int64_t id;
} psammos_context;

/** `stream` is a cudaStream_t or hipStream_t, or NULL for Kokkos's own. `index_base` is 0 or 1. */
int psammos_context_create(void* stream, int index_base, psammos_context* context);
int psammos_context_destroy(psammos_context context);

/** `communicator` is a Fortran handle, as from MPI_Comm_c2f. If `gpu_aware` is not 0, MPI is given
 * device memory. */
int psammos_context_set_ranks(psammos_context context, int communicator, int gpu_aware);

/** Waits for the work on the stream. */
int psammos_context_wait(psammos_context context);
/** @} */

/** @name The plane-wave Hamiltonian
 * Bands are complex (stride, bands), with a stride of at least the number of plane waves. */
/** @{ */
typedef struct psammos_hamiltonian {
  int64_t id;
} psammos_hamiltonian;

/** Adds V psi to h_psi, both in device memory, and returns 0. */
typedef int (*psammos_add_local)(void* user, int bands, const double* psi, int psi_stride,
                                 double* h_psi, int h_stride);

/** `cell` is (3, 3), a vector per column; `k` is Cartesian; `miller` is (3, waves); `grid` has the
 * three lengths of the FFT grid. The context's ranks share the bands of psammos_hamiltonian_solve.
 */
int psammos_hamiltonian_create(psammos_context context, const double* cell, const double* k,
                               int waves, const int* miller, int gamma_only, const int* grid,
                               psammos_hamiltonian* hamiltonian);

/** With the caller's own transforms. The context's ranks share the plane waves. */
int psammos_hamiltonian_create_with_hook(psammos_context context, const double* cell,
                                         const double* k, int waves, const int* miller,
                                         int gamma_only, psammos_add_local add_local, void* user,
                                         psammos_hamiltonian* hamiltonian);
int psammos_hamiltonian_destroy(psammos_hamiltonian hamiltonian);

/** `forms` is (points, shells): the integral of r^2 beta(r) j_l(q r) at q = 0, 0.01, 0.02, ... */
int psammos_hamiltonian_add_species(psammos_hamiltonian hamiltonian, int shells, const int* l,
                                    int points, const double* forms);

/** `positions` is (3, atoms). Sets D and q to zero. */
int psammos_hamiltonian_set_atoms(psammos_hamiltonian hamiltonian, int atoms, const int* species,
                                  const double* positions);

/** One square matrix per atom, one after the other. With no `q`, S = 1. */
int psammos_hamiltonian_set_couplings(psammos_hamiltonian hamiltonian, const double* d,
                                      const double* q);

/** Real, on the grid. */
int psammos_hamiltonian_set_potential(psammos_hamiltonian hamiltonian, const double* potential);

/** `s_psi` may be NULL. */
int psammos_hamiltonian_apply(psammos_hamiltonian hamiltonian, int bands, int stride,
                              const double* psi, double* h_psi, double* s_psi);

/** `projections` is complex (projectors, bands). */
int psammos_hamiltonian_project(psammos_hamiltonian hamiltonian, int bands, int stride,
                                const double* psi, double* projections);

/** density += weight |psi(r)|^2 */
int psammos_hamiltonian_add_density(psammos_hamiltonian hamiltonian, int bands, int stride,
                                    const double* psi, const double* weights, double* density);

/** The projectors' forces (3, atoms) and stress (3, 3). `eigenvalues` may be NULL if S = 1. */
int psammos_hamiltonian_derivatives(psammos_hamiltonian hamiltonian, int bands, int stride,
                                    const double* psi, const double* weights,
                                    const double* eigenvalues, double* forces, double* stress);

/** The lowest eigenvectors, starting from `psi`, which may be zero. `eigenvalues` and `residuals`,
 * which may be NULL, are those of this rank's bands. */
int psammos_hamiltonian_solve(psammos_hamiltonian hamiltonian, int bands, int stride, double* psi,
                              double tolerance, int max_iterations, double* eigenvalues,
                              double* residuals);
/** @} */

/** @name Augmentation
 * Matrices are real and packed, (pairs of all atoms, components). Densities and potentials are
 * complex (G, components). The context's ranks share the G-vectors. */
/** @{ */
typedef struct psammos_augmentation {
  int64_t id;
} psammos_augmentation;

/** The order and signs of real harmonics. */
enum psammos_harmonics {
  PSAMMOS_HARMONICS_PSAMMOS = 0,
  PSAMMOS_HARMONICS_SIRIUS = 1,
  PSAMMOS_HARMONICS_QUANTUM_ESPRESSO = 2
};

/** `g_vectors` is Cartesian (3, count), and `shell_of` gives each one's shell of equal length. With
 * `half_sphere`, each G but 0 also stands for -G. */
int psammos_augmentation_create(psammos_context context, double volume, int count,
                                const double* g_vectors, int shells, const int* shell_of,
                                int half_sphere, int harmonics, psammos_augmentation* augmentation);
int psammos_augmentation_destroy(psammos_augmentation augmentation);

/** `values` is (radial pair, 2 max(l) + 1, shell), and NULL for a norm-conserving species. `slopes`
 * are their derivatives by |G|, and may be NULL if no stress or derivative is asked for. */
int psammos_augmentation_add_species(psammos_augmentation augmentation, int radial_projectors,
                                     const int* l, const double* values, const double* slopes);

/** `positions` is (3, atoms). */
int psammos_augmentation_set_atoms(psammos_augmentation augmentation, int atoms, const int* species,
                                   const double* positions);

/** Q for `count` G-vectors from `first` on, as (pair, 2, count): for each G, the real parts of all
 * pairs and then their imaginary parts. */
int psammos_augmentation_compute_q(psammos_augmentation augmentation, int species, int first,
                                   int count, double* q);

/** The same for |G| volume dQ/dG along `axis`. */
int psammos_augmentation_compute_q_derivative(psammos_augmentation augmentation, int species,
                                              int axis, int first, int count, double* derivative);

/** Adds to one component. `projections` is complex (projectors, bands). */
int psammos_augmentation_add_density_matrices(psammos_augmentation augmentation, int bands,
                                              const double* projections, const double* weights,
                                              double* matrices);
int psammos_augmentation_add_density(psammos_augmentation augmentation, int components,
                                     const double* matrices, double* density);

/** Without the bare part. */
int psammos_augmentation_compute_d(psammos_augmentation augmentation, int components,
                                   const double* potential, double* d);

/** One component, as psammos_hamiltonian_set_couplings takes it. */
int psammos_augmentation_unpack(psammos_augmentation augmentation, const double* packed,
                                double* squares);

/** `forces` is (3, atoms) and `stress` (3, 3). Either may be NULL. */
int psammos_augmentation_derivatives(psammos_augmentation augmentation, int components,
                                     const double* matrices, const double* potential,
                                     double* forces, double* stress);
/** @} */

/** @name Group reductions
 * The context's ranks share the atoms. */
/** @{ */
typedef struct psammos_groups {
  int64_t id;
} psammos_groups;

enum psammos_images {
  /** The positions are unwrapped already. */
  PSAMMOS_IMAGES_NONE = 1,
  PSAMMOS_IMAGES_INT8 = 2,
  PSAMMOS_IMAGES_INT16 = 3,
  PSAMMOS_IMAGES_INT32 = 4,
  PSAMMOS_IMAGES_INT64 = 5,
  /** LAMMPS's imageint, in `images[0]`. */
  PSAMMOS_IMAGES_PACKED32 = 6,
  PSAMMOS_IMAGES_PACKED64 = 7
};

/** Whether count times lattice vector is added to a position, or subtracted. */
enum psammos_image_sign { PSAMMOS_SIGN_LAMMPS = 1, PSAMMOS_SIGN_NAMD = -1 };

/** An engine's arrays, as the first atom's x, y and z and the elements from one atom to the next.
 */
typedef struct psammos_atoms {
  int count;
  const double* positions[3];
  int position_stride;
  const void* masses;
  /** 4 or 8. */
  int mass_bytes;
  const void* images[3];
  int image_stride;
  /** One of psammos_images. */
  int image_kind;
  /** One of psammos_image_sign. */
  int image_sign;
  /** (3, 3), a vector per column. */
  double cell[9];
} psammos_atoms;

/** As `b`, ties group a to the point `offset`. */
enum { PSAMMOS_POINT = -1 };

/** E = stiffness (|centre(b) - centre(a) - offset| - length)^2 / 2 */
typedef struct psammos_spring {
  int a;
  int b;
  double stiffness;
  double offset[3];
  double length;
} psammos_spring;

/** `indices` lists the members of one group after another. If NULL, they are the atoms in order. */
int psammos_groups_create(psammos_context context, int count, const int* sizes, const int* indices,
                          psammos_groups* groups);
int psammos_groups_destroy(psammos_groups groups);

/** For after the engine has reordered its atoms, or moved them between ranks. */
int psammos_groups_set_members(psammos_groups groups, const int* sizes, const int* indices);

/** `centres` is (4, groups): position and mass. `gyrations`, which may be NULL, is (7, groups): xx,
 * yy, zz, xy, xz, yz and the radius. */
int psammos_groups_compute(psammos_groups groups, const psammos_atoms* atoms, double* centres,
                           double* gyrations);

int psammos_groups_set_springs(psammos_groups groups, int count, const psammos_spring* springs);

/** Adds to the forces. `totals` has the energy and then the virial, with r_i f_j at 1 + 3 i + j.
 * `springs` is (5, springs): energy, distance and the force on a. Either may be NULL. */
int psammos_groups_apply_springs(psammos_groups groups, const psammos_atoms* atoms, double* force_x,
                                 double* force_y, double* force_z, int force_stride, double* totals,
                                 double* springs);
/** @} */

// NOLINTEND(modernize-use-using, readability-identifier-naming)
#ifdef __cplusplus
}
#endif
#endif
