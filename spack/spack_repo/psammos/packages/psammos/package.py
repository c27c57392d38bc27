# SPDX-License-Identifier: BSD-3-Clause

import pathlib

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import (
    cache_extra_test_sources,
    conflicts,
    depends_on,
    join_path,
    license,
    requires,
    run_after,
    variant,
    version,
    when,
    which,
    working_dir,
)

MODULES = ("grid", "planewave", "augment", "md_reduce")
EXAMPLES = "examples/embedding"

# This recipe comes with the source that it builds.
CHECKOUT = pathlib.Path(__file__).resolve().parents[5].as_uri()


class Psammos(CMakePackage, CudaPackage, ROCmPackage):
    """Kernels of electronic structure and molecular dynamics on Kokkos: Gaussian grid
    integration, the plane-wave Hamiltonian, ultrasoft augmentation and group reductions."""

    homepage = CHECKOUT
    git = CHECKOUT

    test_requires_compiler = True

    license("BSD-3-Clause")

    version("main", branch="main")

    for part in MODULES:
        variant(part, default=True, description=f"Build the {part} module")
    variant("openmp", default=True, description="Use Kokkos's OpenMP back end")
    variant("mpi", default=False, description="Take MPI communicators")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("drivers", default=True, description="Build the drivers and psammos-bench")
    variant("shared", default=True, description="Build shared libraries")
    for gpu in ("+cuda", "+rocm"):
        variant("tuned", default=True, when=gpu, description="Use the hand-tuned GPU kernels")

    conflicts("+cuda", when="+rocm", msg="Kokkos takes one kind of GPU")
    conflicts("+cuda", when="cuda_arch=none", msg="+cuda needs a cuda_arch")
    conflicts("+rocm", when="amdgpu_target=none", msg="+rocm needs an amdgpu_target")
    conflicts("+augment", when="~planewave", msg="augment needs planewave")
    conflicts("~grid ~planewave ~md_reduce", msg="all modules are switched off")
    conflicts("%cxx=gcc@:15", msg="psammos needs the C++23 of GCC 16")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@4.4:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:", when="+mpi")

    # The drop-in for CP2K is a shared library in any case.
    depends_on("kokkos@3.4: +pic")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp +serial", when="~openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos ~rocm", when="~rocm")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos +cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(
            f"kokkos-kernels +cuda cuda_arch={arch}", when=f"+planewave +cuda cuda_arch={arch}"
        )
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos +rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")
    with when("+cuda"):
        depends_on("cuda@13.4:")
        depends_on("kokkos@4: cxxstd=20 ~cmake_lang")
        requires("^kokkos +cuda_lambda", when="^kokkos@:4")
        depends_on("kokkos +wrapper", when="%cxx=gcc")
    depends_on("kokkos ~cmake_lang", when="+rocm")

    with when("+planewave"):
        depends_on("kokkos-kernels scalars=float,double,complex_float,complex_double layouts=left")
        with when("~cuda ~rocm"):
            depends_on("kokkos-kernels +blas")
            depends_on("fftw@3.3.5: precision=float,double")
            depends_on("openblas")
        depends_on("kokkos-kernels +cublas", when="+cuda")
        with when("+rocm"):
            depends_on("kokkos-kernels +rocblas")
            depends_on("hipfft")
            depends_on("hipsolver")

    with when("+drivers"):
        depends_on("cli11@2:", type="build")
        depends_on("nlohmann-json@3.9:", type="build")
        depends_on("fftw@3.3.5: precision=double", when="+grid")
        depends_on("libxc@5:", when="+augment")

    def compiler_arguments(self) -> list[str]:
        """Whatever includes Kokkos's headers needs a compiler for its device code."""
        spec = self.spec
        if spec.satisfies("+cuda ^kokkos+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        has_clang = spec.satisfies("%cxx=clang") or spec.satisfies("%cxx=rocmcc")
        if spec.satisfies("+rocm") and not has_clang:
            return [self.define("CMAKE_CXX_COMPILER", spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> list[str]:
        switches = (*MODULES, "mpi", "fortran")
        return [
            *(self.define_from_variant(f"PSAMMOS_ENABLE_{s.upper()}", s) for s in switches),
            self.define("PSAMMOS_ENABLE_TUNED_KERNELS", self.spec.satisfies("+tuned")),
            self.define_from_variant("PSAMMOS_BUILD_DRIVERS", "drivers"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            *self.compiler_arguments(),
        ]

    @run_after("install")
    def cache_examples(self) -> None:
        cache_extra_test_sources(self, [EXAMPLES])

    def test_examples(self) -> None:
        """build the embedding examples against the installation, and run them"""
        tools = self.spec["cmake"].prefix.bin
        cmake = which(tools.cmake, required=True)
        prefixes = [spec.prefix for spec in self.spec.traverse(deptype="link")]
        source = join_path(self.test_suite.current_test_cache_dir, EXAMPLES)
        with working_dir(join_path(source, "build"), create=True):
            cmake(source, self.define("CMAKE_PREFIX_PATH", prefixes), *self.compiler_arguments())
            cmake("--build", ".")
            which(tools.ctest, required=True)("--output-on-failure", "--no-tests=error")
