! The three interfaces from Fortran, on host arrays, each checked against a formula.
program host_code
  use psammos
  implicit none
  integer, parameter :: dp = c_double
  real(dp), parameter :: pi = acos(-1.0_dp), edge = 10
  real(dp), parameter :: cell(3, 3) = edge * reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3])
  type(psammos_context) :: context

  call check(psammos_initialize(-1))
  call check(psammos_context_create(c_null_ptr, 1, context))
  call solve_well()
  call augment_atom()
  call pull_molecule()
  call check(psammos_finalize())

contains

  ! The ground state of a harmonic well lies at 3/2 hartree.
  subroutine solve_well()
    integer, parameter :: n = 32
    type(psammos_hamiltonian) :: h
    integer, allocatable :: miller(:)
    real(dp), allocatable :: potential(:)
    complex(dp), allocatable :: psi(:, :)
    real(dp) :: energy(1)
    integer :: i, j, k, waves

    miller = [(((i, j, k, i=-7, 7), j=-7, 7), k=-7, 7)]
    waves = size(miller) / 3
    potential = [(((sum((edge * ([i, j, k] - n / 2) / n)**2) / 2, i=0, n - 1), j=0, n - 1), k=0, n - 1)]
    allocate (psi(waves, 1), source=(0.0_dp, 0.0_dp))
    call check(psammos_hamiltonian_create(context, cell, [0.0_dp, 0.0_dp, 0.0_dp], waves, miller, &
                                          0, [n, n, n], h))
    call check(psammos_hamiltonian_set_potential(h, potential))
    call check(psammos_hamiltonian_solve(h, 1, waves, psi, 1e-6_dp, 200, energy))
    call expect("ground state", energy(1), 1.5_dp)
    call check(psammos_hamiltonian_destroy(h))
  end subroutine

  ! For one s projector, Q(G) is the radial integral over the volume.
  subroutine augment_atom()
    type(psammos_augmentation) :: augmentation
    real(dp) :: g(3, 2), q(2, 2)

    g = 0
    g(1, 2) = 2 * pi / edge
    call check(psammos_augmentation_create(context, edge**3, 2, g, 2, [1, 2], 0, &
                                           psammos_harmonics_sirius, augmentation))
    call check(psammos_augmentation_add_species(augmentation, 1, [0], [0.3_dp, 0.2_dp]))
    call check(psammos_augmentation_compute_q(augmentation, 1, 1, 2, q))
    call expect("volume Q(G)", edge**3 * q(1, 2), 0.2_dp)
    call check(psammos_augmentation_destroy(augmentation))
  end subroutine

  ! A molecule across the boundary has its centre at x = 10, and is tied to x = 12.
  subroutine pull_molecule()
    type(psammos_groups) :: groups
    real(dp), target :: x(3, 2), masses(2)
    integer, target :: images(3, 2)
    real(dp) :: f(3, 2), totals(10)

    x = reshape([9, 0, 0, 1, 0, 0], [3, 2])
    images = reshape([0, 0, 0, 1, 0, 0], [3, 2])
    masses = 1
    f = 0
    call check(psammos_groups_create(context, 1, [2], [1, 2], groups))
    call check(psammos_groups_set_springs(groups, 1, [psammos_spring(1, psammos_point, 5, [12, 0, 0])]))
    call check(psammos_groups_apply_springs(groups, &
                                            psammos_atoms_of(x, masses, images, psammos_sign_lammps, cell), &
                                            f(1, 1), f(2, 1), f(3, 1), 3, totals))
    call expect("spring energy", totals(1), 10.0_dp)
    call expect("force on atom 2", f(1, 2), 5.0_dp)
    call check(psammos_groups_destroy(groups))
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= psammos_success) error stop psammos_message()
  end subroutine

  subroutine expect(name, found, expected)
    character(*), intent(in) :: name
    real(dp), intent(in) :: found, expected
    print '(a, " = ", f0.6)', name, found
    if (.not. abs(found - expected) < 1e-6_dp) error stop "wrong result"
  end subroutine
end program
