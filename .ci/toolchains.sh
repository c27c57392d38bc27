# The compilers that only the checks use. Sourced after scripts/lib/dependencies.sh.

llvm=22

# provide_python: makes $deps/python, for tools that come from PyPI.
provide_python() {
  [ ! -x "$deps/python/bin/pip" ] || return 0
  install_packages python3-venv
  python3 -m venv "$deps/python"
}

# NVIDIA's packages lack the driver's library, and the names by which a linker finds the others.
provide_cuda() {
  export CUDA_HOME=$deps/cuda-toolkit/nvidia/cu13
  if [ ! -d "$CUDA_HOME/lib64" ]; then
    command -v nvcc >/dev/null || die "put any CUDA toolkit on PATH, for its stub of libcuda.so"
    say "installing CUDA"
    provide_python
    quietly "$deps/python.log" "$deps/python/bin/pip" install --target "$deps/cuda-toolkit" \
      'cuda-toolkit[nvcc,cccl,cufft,cusolver,nvrtc]==13.5.1'
    local library
    for library in "$CUDA_HOME"/lib/*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
    install -D -t "$CUDA_HOME/lib/stubs" "$(dirname "$(command -v nvcc)")/../lib64/stubs/libcuda.so"
    ln -s lib "$CUDA_HOME/lib64"
  fi
  export PATH=$CUDA_HOME/bin:$PATH CUDAToolkit_ROOT=$CUDA_HOME
}

# Debian's hipcc is too old for C++23, so a newer Clang takes HIP's headers and device libraries.
rocm=$deps/rocm/usr
hip_flags=(--rocm-path="$rocm" --rocm-device-lib-path="$rocm/lib/llvm-17/lib/clang/17/amdgcn/bitcode"
  -isystem "$rocm/include" -mcode-object-version=5 -D__AMDGCN_WAVEFRONT_SIZE=64 -Qunused-arguments)

# Debian 12 has no hipFFT or hipSOLVER, and its HIP does not suit that Clang. Debian 13's packages
# do for linking, without the libraries that they load in turn.
provide_hip() {
  install_packages {clang,clang-tools,lld}-$llvm libclang-rt-$llvm-dev
  if [ ! -d "$rocm" ]; then
    local package downloader=$deps/rocm.downloads
    deps=$downloader download_with_apt deb trixie download hipcc libhip{fft,solver}{0,-dev} \
      libamdhip64-{5,dev} libhsa-runtime{64-1,-dev} libamd-comgr{2,-dev} rocm-device-libs-17
    for package in "$downloader"/downloads/*.deb; do dpkg -x "$package" "$deps/rocm.part"; done
    # These CMake packages name the place where they would have been installed.
    sed -i "s|\"/usr\([/\"]\)|\"$rocm\1|g" "$deps"/rocm.part/usr/lib/*/cmake/*/*.cmake
    mv "$deps/rocm.part" "$deps/rocm"
  fi
  export CMAKE_PREFIX_PATH=$rocm LDFLAGS=-Wl,--allow-shlib-undefined
  # HIP's package asks for an older CMake's behaviour than CMake 4 has.
  export CMAKE_POLICY_VERSION_MINIMUM=3.5
}
