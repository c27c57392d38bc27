psammos_add_module(core
  src/harmonics.cpp
  src/kokkos.cpp
  src/lattice.cpp
  src/neighbours.cpp
  src/output_file.cpp
  src/sort.cpp
  src/text.cpp
  src/version.cpp)
if(PSAMMOS_ON_GPU)
  target_sources(psammos_core PRIVATE src/gpu_queue.cpp)
endif()

configure_file(config.hpp.in include/psammos/core/config.hpp)
target_include_directories(psammos_core PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
target_link_libraries(psammos_core PUBLIC Kokkos::kokkos)
