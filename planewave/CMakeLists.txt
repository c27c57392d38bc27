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
  # These take long enough to be worth a core each.
  set_source_files_properties(tuned/fused_double.cpp tuned/fused_single.cpp src/gemm.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/planewave_dependencies.cmake)
if(PSAMMOS_ON_GPU)
  target_sources(psammos_planewave PRIVATE src/dense_eigen_gpu.cpp src/fft_gpu.cpp)
else()
  target_sources(psammos_planewave PRIVATE src/dense_eigen_host.cpp src/factored_projectors.cpp
                 src/fft_host.cpp src/packed_local.cpp)
endif()
target_link_libraries(psammos_planewave PUBLIC psammos::core PRIVATE ${psammos_numerics})
