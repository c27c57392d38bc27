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

# Debian's hipcc is too old for C++23, so a newer Clang takes its headers and device libraries.
hip_flags=(--rocm-path=/usr --rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode
  -mcode-object-version=4 -D__AMDGCN_WAVEFRONT_SIZE=64)

# Debian 12 has no hipFFT or hipSOLVER. Debian 13's do for linking, without the libraries that
# they load in turn.
provide_hip() {
  install_packages {clang,clang-tools,lld}-$llvm libamdhip64-dev libhsa-runtime-dev rocm-device-libs
  if [ ! -d "$deps/rocm" ]; then
    download_with_apt deb trixie download libhip{fft,solver}{0,-dev}
    for package in "$deps"/downloads/libhip*.deb; do dpkg -x "$package" "$deps/rocm.part"; done
    mv "$deps/rocm.part" "$deps/rocm"
  fi
  export hipfft_ROOT=$deps/rocm/usr hipsolver_ROOT=$deps/rocm/usr
}
