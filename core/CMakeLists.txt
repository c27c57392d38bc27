psammos_add_module(core
  src/communicator.cpp
  src/harmonics.cpp
  src/kokkos.cpp
  src/lattice.cpp
  src/mirror.cpp
  src/neighbours.cpp
  src/output_file.cpp
  src/sort.cpp
  src/startup.cpp
  src/text.cpp
  src/version.cpp
  src/workshop.cpp)
if(PSAMMOS_ON_GPU)
  target_sources(psammos_core PRIVATE src/gpu_queue.cpp)
endif()

configure_file(config.hpp.in include/psammos/core/config.hpp)
target_include_directories(psammos_core PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/include/psammos/core/config.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/psammos/core)
target_link_libraries(psammos_core PUBLIC Kokkos::kokkos)

# Kokkos's nvcc_wrapper gives -std=c++23 only to the host compiler, but hands this spelling to nvcc.
if(psammos_back_end STREQUAL cuda)
  set(is_strict $<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_EXTENSIONS>>>)
  target_compile_options(psammos_core PUBLIC
                         $<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,${is_strict}>:-std=gnu++23>)
endif()

if(PSAMMOS_ENABLE_MPI)
  target_sources(psammos_core PRIVATE src/mpi_transport.cpp)
  target_link_libraries(psammos_core PUBLIC MPI::MPI_CXX)
endif()

# Kokkos has global state, so shared libraries must not each take their own part of a static one.
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(BUILD_SHARED_LIBS AND kokkos_type STREQUAL STATIC_LIBRARY)
  target_link_options(psammos_core PRIVATE
    -Wl,--whole-archive,$<TARGET_FILE:Kokkos::kokkoscore>,--no-whole-archive)
endif()
