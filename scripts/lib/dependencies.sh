# Finds or provides what psammos builds with, and builds it. Sourced by the scripts and by CI.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/build/deps
. "$root/scripts/lib/debian.sh"

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# For builds that only check, since most of a file's time goes into Kokkos's headers.
unity_build=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=30)
less_unrolling=-DPSAMMOS_UNROLLED_L=0

# cmake_finds PACKAGE [VERSION]
cmake_finds() {
  mkdir -p "$deps"
  cmake --fresh -S "$root/cmake/probe" -B "$deps/probe" -G Ninja -DPACKAGE="$1" \
    -DVERSION="${2:-}" >"$deps/probe.log" 2>&1
}

unpack_kokkos_source() {
  [ ! -d "$deps/source" ] || return 0
  say "downloading Debian's source package trilinos, for its Kokkos and Kokkos Kernels"
  download_with_apt deb-src "$(debian_codename)" source --download-only trilinos
  mkdir -p "$deps/source.part"
  tar -xf "$deps"/downloads/trilinos_*.orig.tar.* -C "$deps/source.part" --strip-components=2 \
    --wildcards '*/packages/kokkos' '*/packages/kokkos-kernels'
  mv "$deps/source.part" "$deps/source"
  rm "$deps"/downloads/trilinos_*
}

# build_kokkos NAME CMAKE-OPTIONS...: installs Kokkos and Kokkos Kernels in $deps/NAME.
build_kokkos() {
  local name=$1 prefix=$deps/$1 package
  shift
  [ ! -f "$prefix/complete" ] || return 0
  unpack_kokkos_source
  for package in kokkos kokkos-kernels; do
    say "building $package in $prefix"
    local tree=$deps/$name-$package.build
    # These sources count on other standard headers to bring <cstdint>.
    CXXFLAGS="${CXXFLAGS:-} -include cstdint" \
      quietly "$tree.log" cmake -S "$deps/source/$package" -B "$tree" -G Ninja \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
      -DCMAKE_INSTALL_PREFIX="$prefix" -DKokkos_ROOT="$prefix" \
      -DKokkosKernels_ADD_DEFAULT_ETI=OFF -DKokkos_ENABLE_SERIAL=ON "$@"
    quietly "$tree.log" cmake --build "$tree" --target install
  done
  touch "$prefix/complete"
}

# provide_kokkos PRESET
provide_kokkos() {
  if [ -n "${Kokkos_ROOT:-}" ]; then
    export KokkosKernels_ROOT=${KokkosKernels_ROOT:-$Kokkos_ROOT}
  elif [ "$1" != host ]; then
    die "set Kokkos_ROOT to an installation of Kokkos and Kokkos Kernels built for $1"
  elif [ -f "$deps/host/complete" ] || ! cmake_finds KokkosKernels; then
    # CMake cannot find BLAS's naming out if gcc and gfortran are of different versions.
    build_kokkos host -DKokkos_ENABLE_OPENMP=ON -DKokkosKernels_ENABLE_TPL_BLAS=ON \
      -DF77_BLAS_MANGLE='(name,NAME) name ## _'
    export Kokkos_ROOT=$deps/host KokkosKernels_ROOT=$deps/host
  fi
}

provide_catch2() {
  if [ ! -d "$deps/catch2" ]; then
    if cmake_finds Catch2 3; then return; fi
    if [ "$(debian_codename)" != bookworm ]; then
      install_packages catch2
      return
    fi
    say "unpacking Catch2 3 from bookworm-backports"
    download_with_apt deb bookworm-backports download libcatch2-dev
    dpkg -x "$deps"/downloads/libcatch2-dev_*.deb "$deps/catch2.part"
    mv "$deps/catch2.part" "$deps/catch2"
  fi
  export Catch2_ROOT=$deps/catch2/usr
}

install_build_tools() {
  command -v cmake >/dev/null || die "psammos needs CMake 4.4 and GCC 16 on PATH"
  install_packages gfortran ninja-build pkgconf libcli11-dev libfftw3-dev libopenblas-dev \
    liblapacke-dev libxc-dev nlohmann-json3-dev
}

install_mpi() { command -v mpicxx >/dev/null || install_packages libopenmpi-dev; }

# Sets $preset and $options from a script's first arguments, and $arguments to the rest.
read_arguments() {
  preset=host options=()
  case ${1:-} in host | cuda | hip) preset=$1 && shift ;; esac
  if [ "${1:-}" = --mpi ]; then
    install_mpi
    options=(-DPSAMMOS_ENABLE_MPI=ON)
    shift
  fi
  arguments=("$@")
}

# configure PRESET CMAKE-OPTIONS...
configure() {
  local preset=$1
  shift
  install_build_tools
  provide_kokkos "$preset"
  quietly "$root/build/$preset.log" cmake -S "$root" --preset "$preset" "$@"
}

# run_tests TREE CTEST-ARGUMENTS...: two at a time, since most tests keep only one core busy.
run_tests() {
  OMP_WAIT_POLICY=passive ctest --test-dir "$1" -j 2 --output-on-failure --no-tests=error "${@:2}"
}
