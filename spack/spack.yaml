# An example environment: spack -e spack install
spack:
  repos:
    psammos: spack_repo/psammos
  specs:
    - psammos +mpi
    # - psammos +mpi +cuda cuda_arch=90
    # - psammos +mpi +rocm amdgpu_target=gfx90a
  view: true
