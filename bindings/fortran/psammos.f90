! The C interface in Fortran 2018. <psammos/psammos.h> describes each call. Where C takes NULL,
! leave the argument out. Create contexts with the index base 1.
module psammos
  use, intrinsic :: iso_c_binding
  implicit none
  private :: text_at

  integer(c_int), parameter :: psammos_success = 0, psammos_error = 1, psammos_bad_handle = 2, &
                               psammos_not_converged = 3
  integer(c_int), parameter :: psammos_harmonics_psammos = 0, psammos_harmonics_sirius = 1, &
                               psammos_harmonics_quantum_espresso = 2
  integer(c_int), parameter :: psammos_images_none = 1, psammos_images_int8 = 2, &
                               psammos_images_int16 = 3, psammos_images_int32 = 4, &
                               psammos_images_int64 = 5, psammos_images_packed32 = 6, &
                               psammos_images_packed64 = 7
  integer(c_int), parameter :: psammos_sign_lammps = 1, psammos_sign_namd = -1
  integer(c_int), parameter :: psammos_point = -1

  type, bind(c) :: psammos_context
    integer(c_int64_t) :: id = 0
  end type

  type, bind(c) :: psammos_hamiltonian
    integer(c_int64_t) :: id = 0
  end type

  type, bind(c) :: psammos_augmentation
    integer(c_int64_t) :: id = 0
  end type

  type, bind(c) :: psammos_groups
    integer(c_int64_t) :: id = 0
  end type

  type, bind(c) :: psammos_atoms
    integer(c_int) :: count = 0
    type(c_ptr) :: positions(3) = c_null_ptr
    integer(c_int) :: position_stride = 0
    type(c_ptr) :: masses = c_null_ptr
    integer(c_int) :: mass_bytes = 0
    type(c_ptr) :: images(3) = c_null_ptr
    integer(c_int) :: image_stride = 0, image_kind = 0, image_sign = 0
    real(c_double) :: cell(3, 3) = 0
  end type

  type, bind(c) :: psammos_spring
    integer(c_int) :: a, b
    real(c_double) :: stiffness, offset(3) = 0, length = 0
  end type

  abstract interface
    integer(c_int) function psammos_add_local(user, bands, psi, psi_stride, h_psi, h_stride) bind(c)
      import
      type(c_ptr), value :: user
      integer(c_int), value :: bands, psi_stride, h_stride
      complex(c_double_complex), intent(in) :: psi(psi_stride, *)
      complex(c_double_complex), intent(inout) :: h_psi(h_stride, *)
    end function
  end interface

  interface
    integer(c_int) function psammos_initialize(device) bind(c)
      import
      integer(c_int), value :: device
    end function

    integer(c_int) function psammos_finalize() bind(c)
      import
    end function

    integer(c_int) function psammos_context_create(stream, index_base, context) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: index_base
      type(psammos_context), intent(out) :: context
    end function

    integer(c_int) function psammos_context_destroy(context) bind(c)
      import
      type(psammos_context), value :: context
    end function

    integer(c_int) function psammos_context_set_ranks(context, communicator, gpu_aware) bind(c)
      import
      type(psammos_context), value :: context
      integer(c_int), value :: communicator, gpu_aware
    end function

    integer(c_int) function psammos_context_wait(context) bind(c)
      import
      type(psammos_context), value :: context
    end function

    integer(c_int) function psammos_hamiltonian_create(context, cell, k, waves, miller, &
        gamma_only, grid, hamiltonian) bind(c)
      import
      type(psammos_context), value :: context
      real(c_double), intent(in) :: cell(*), k(*)
      integer(c_int), value :: waves, gamma_only
      integer(c_int), intent(in) :: miller(*), grid(*)
      type(psammos_hamiltonian), intent(out) :: hamiltonian
    end function

    integer(c_int) function psammos_hamiltonian_create_with_hook(context, cell, k, waves, miller, &
        gamma_only, add_local, user, hamiltonian) bind(c)
      import
      type(psammos_context), value :: context
      real(c_double), intent(in) :: cell(*), k(*)
      integer(c_int), value :: waves, gamma_only
      integer(c_int), intent(in) :: miller(*)
      type(c_funptr), value :: add_local
      type(c_ptr), value :: user
      type(psammos_hamiltonian), intent(out) :: hamiltonian
    end function

    integer(c_int) function psammos_hamiltonian_destroy(hamiltonian) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
    end function

    integer(c_int) function psammos_hamiltonian_add_species(hamiltonian, shells, l, points, &
        forms) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: shells, points
      integer(c_int), intent(in) :: l(*)
      real(c_double), intent(in) :: forms(*)
    end function

    integer(c_int) function psammos_hamiltonian_set_atoms(hamiltonian, atoms, species, positions) &
        bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: atoms
      integer(c_int), intent(in) :: species(*)
      real(c_double), intent(in) :: positions(*)
    end function

    integer(c_int) function psammos_hamiltonian_set_couplings(hamiltonian, d, q) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      real(c_double), intent(in) :: d(*)
      real(c_double), intent(in), optional :: q(*)
    end function

    integer(c_int) function psammos_hamiltonian_set_potential(hamiltonian, potential) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      real(c_double), intent(in) :: potential(*)
    end function

    integer(c_int) function psammos_hamiltonian_apply(hamiltonian, bands, stride, psi, h_psi, &
        s_psi) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: bands, stride
      complex(c_double_complex), intent(in) :: psi(*)
      complex(c_double_complex), intent(inout) :: h_psi(*)
      complex(c_double_complex), intent(inout), optional :: s_psi(*)
    end function

    integer(c_int) function psammos_hamiltonian_project(hamiltonian, bands, stride, psi, &
        projections) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: bands, stride
      complex(c_double_complex), intent(in) :: psi(*)
      complex(c_double_complex), intent(out) :: projections(*)
    end function

    integer(c_int) function psammos_hamiltonian_add_density(hamiltonian, bands, stride, psi, &
        weights, density) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: bands, stride
      complex(c_double_complex), intent(in) :: psi(*)
      real(c_double), intent(in) :: weights(*)
      real(c_double), intent(inout) :: density(*)
    end function

    integer(c_int) function psammos_hamiltonian_derivatives(hamiltonian, bands, stride, psi, &
        weights, eigenvalues, forces, stress) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: bands, stride
      complex(c_double_complex), intent(in) :: psi(*)
      real(c_double), intent(in) :: weights(*)
      real(c_double), intent(in), optional :: eigenvalues(*)
      real(c_double), intent(out), optional :: forces(*), stress(*)
    end function

    integer(c_int) function psammos_hamiltonian_solve(hamiltonian, bands, stride, psi, tolerance, &
        max_iterations, eigenvalues, residuals) bind(c)
      import
      type(psammos_hamiltonian), value :: hamiltonian
      integer(c_int), value :: bands, stride, max_iterations
      complex(c_double_complex), intent(inout) :: psi(*)
      real(c_double), value :: tolerance
      real(c_double), intent(out), optional :: eigenvalues(*), residuals(*)
    end function

    integer(c_int) function psammos_augmentation_create(context, volume, count, g_vectors, &
        shells, shell_of, half_sphere, harmonics, augmentation) bind(c)
      import
      type(psammos_context), value :: context
      real(c_double), value :: volume
      integer(c_int), value :: count, shells, half_sphere, harmonics
      real(c_double), intent(in) :: g_vectors(*)
      integer(c_int), intent(in) :: shell_of(*)
      type(psammos_augmentation), intent(out) :: augmentation
    end function

    integer(c_int) function psammos_augmentation_destroy(augmentation) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
    end function

    integer(c_int) function psammos_augmentation_add_species(augmentation, radial_projectors, l, &
        values, slopes) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: radial_projectors
      integer(c_int), intent(in) :: l(*)
      real(c_double), intent(in), optional :: values(*), slopes(*)
    end function

    integer(c_int) function psammos_augmentation_set_atoms(augmentation, atoms, species, &
        positions) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: atoms
      integer(c_int), intent(in) :: species(*)
      real(c_double), intent(in) :: positions(*)
    end function

    integer(c_int) function psammos_augmentation_compute_q(augmentation, species, first, count, &
        q) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: species, first, count
      real(c_double), intent(out) :: q(*)
    end function

    integer(c_int) function psammos_augmentation_compute_q_derivative(augmentation, species, &
        axis, first, count, derivative) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: species, axis, first, count
      real(c_double), intent(out) :: derivative(*)
    end function

    integer(c_int) function psammos_augmentation_add_density_matrices(augmentation, bands, &
        projections, weights, matrices) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: bands
      complex(c_double_complex), intent(in) :: projections(*)
      real(c_double), intent(in) :: weights(*)
      real(c_double), intent(inout) :: matrices(*)
    end function

    integer(c_int) function psammos_augmentation_add_density(augmentation, components, matrices, &
        density) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: components
      real(c_double), intent(in) :: matrices(*)
      complex(c_double_complex), intent(inout) :: density(*)
    end function

    integer(c_int) function psammos_augmentation_compute_d(augmentation, components, potential, &
        d) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: components
      complex(c_double_complex), intent(in) :: potential(*)
      real(c_double), intent(out) :: d(*)
    end function

    integer(c_int) function psammos_augmentation_unpack(augmentation, packed, squares) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      real(c_double), intent(in) :: packed(*)
      real(c_double), intent(out) :: squares(*)
    end function

    integer(c_int) function psammos_augmentation_derivatives(augmentation, components, matrices, &
        potential, forces, stress) bind(c)
      import
      type(psammos_augmentation), value :: augmentation
      integer(c_int), value :: components
      real(c_double), intent(in) :: matrices(*)
      complex(c_double_complex), intent(in) :: potential(*)
      real(c_double), intent(out), optional :: forces(*), stress(*)
    end function

    integer(c_int) function psammos_groups_create(context, count, sizes, indices, groups) bind(c)
      import
      type(psammos_context), value :: context
      integer(c_int), value :: count
      integer(c_int), intent(in) :: sizes(*)
      integer(c_int), intent(in), optional :: indices(*)
      type(psammos_groups), intent(out) :: groups
    end function

    integer(c_int) function psammos_groups_destroy(groups) bind(c)
      import
      type(psammos_groups), value :: groups
    end function

    integer(c_int) function psammos_groups_set_members(groups, sizes, indices) bind(c)
      import
      type(psammos_groups), value :: groups
      integer(c_int), intent(in) :: sizes(*)
      integer(c_int), intent(in), optional :: indices(*)
    end function

    integer(c_int) function psammos_groups_compute(groups, atoms, centres, gyrations) bind(c)
      import
      type(psammos_groups), value :: groups
      type(psammos_atoms), intent(in) :: atoms
      real(c_double), intent(out) :: centres(*)
      real(c_double), intent(out), optional :: gyrations(*)
    end function

    integer(c_int) function psammos_groups_set_springs(groups, count, springs) bind(c)
      import
      type(psammos_groups), value :: groups
      integer(c_int), value :: count
      type(psammos_spring), intent(in) :: springs(*)
    end function

    integer(c_int) function psammos_groups_apply_springs(groups, atoms, force_x, force_y, &
        force_z, force_stride, totals, springs) bind(c)
      import
      type(psammos_groups), value :: groups
      type(psammos_atoms), intent(in) :: atoms
      real(c_double), intent(inout) :: force_x(*), force_y(*), force_z(*)
      integer(c_int), value :: force_stride
      real(c_double), intent(out), optional :: totals(*), springs(*)
    end function
  end interface

contains

  ! Why this thread's latest call that did not succeed failed.
  function psammos_message() result(message)
    character(:), allocatable :: message
    interface
      type(c_ptr) function c_text() bind(c, name="psammos_last_error")
        import
      end function
    end interface
    message = text_at(c_text())
  end function

  function psammos_version_text() result(version)
    character(:), allocatable :: version
    interface
      type(c_ptr) function c_text() bind(c, name="psammos_version")
        import
      end function
    end interface
    version = text_at(c_text())
  end function

  ! Describes arrays of (3, atoms), which must have the target attribute and stay where they are.
  function psammos_atoms_of(positions, masses, images, image_sign, cell) result(atoms)
    real(c_double), pointer, contiguous, intent(in) :: positions(:, :), masses(:)
    integer(c_int32_t), pointer, contiguous, intent(in) :: images(:, :)
    integer(c_int), intent(in) :: image_sign
    real(c_double), intent(in) :: cell(3, 3)
    type(psammos_atoms) :: atoms
    integer :: axis
    atoms = psammos_atoms(position_stride=size(positions, 1), mass_bytes=8, &
                          image_stride=size(images, 1), image_kind=psammos_images_int32, &
                          image_sign=image_sign, cell=cell)
    atoms%count = min(size(positions, 2), size(masses), size(images, 2))
    if (atoms%count == 0 .or. min(size(positions, 1), size(images, 1)) < 3) return
    atoms%masses = c_loc(masses)
    do axis = 1, 3
      atoms%positions(axis) = c_loc(positions(lbound(positions, 1) + axis - 1, lbound(positions, 2)))
      atoms%images(axis) = c_loc(images(lbound(images, 1) + axis - 1, lbound(images, 2)))
    end do
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(start) bind(c)
        import
        type(c_ptr), value :: start
      end function
    end interface
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function
end module
