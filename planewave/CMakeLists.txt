psammos_add_module(planewave
  src/basis.cpp
  src/blocks.cpp
  src/eigensolver.cpp
  src/gemm.cpp
  src/hamiltonian.cpp
  src/local_potential.cpp
  src/portable_local.cpp
  src/projector_tables.cpp
  src/projectors.cpp
  src/radial.cpp
  src/stick_layout.cpp
  src/upf.cpp
  src/upf_sections.cpp
  src/upf_version_1.cpp
  src/upf_version_2.cpp)
if(PSAMMOS_ENABLE_TUNED_KERNELS)
  target_sources(psammos_planewave PRIVATE tuned/fused_double.cpp tuned/fused_single.cpp)
endif()

if(kokkos_back_end STREQUAL cuda)
  find_package(CUDAToolkit REQUIRED)
  set(vendor_libraries CUDA::cufft CUDA::cusolver)
elseif(kokkos_back_end STREQUAL hip)
  find_package(hipfft REQUIRED)
  find_package(hipsolver REQUIRED)
  set(vendor_libraries hip::hipfft roc::hipsolver)
else()
  pkg_check_modules(HOST_NUMERICS REQUIRED IMPORTED_TARGET fftw3 fftw3f lapacke)
  set(vendor_libraries PkgConfig::HOST_NUMERICS)
endif()
if(PSAMMOS_ON_GPU)
  target_sources(psammos_planewave PRIVATE src/dense_eigen_gpu.cpp src/fft_gpu.cpp)
else()
  target_sources(psammos_planewave PRIVATE src/dense_eigen_host.cpp src/factored_projectors.cpp
                 src/fft_host.cpp)
endif()
target_link_libraries(psammos_planewave PUBLIC psammos::core
                      PRIVATE ${kokkos_kernels} ${vendor_libraries})
