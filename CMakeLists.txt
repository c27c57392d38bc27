cmake_minimum_required(VERSION 3.22)
project(psammos VERSION 0.1.0 LANGUAGES CXX)

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()

include(cmake/options.cmake)
include(cmake/targets.cmake)

if(PSAMMOS_ENABLE_PLANEWAVE OR PSAMMOS_BUILD_DRIVERS)
  if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
    find_package(KokkosKernels REQUIRED)
  endif()
  # Kokkos Kernels renamed its target in version 5.
  if(TARGET Kokkos::kokkoskernels)
    set(kokkos_kernels Kokkos::kokkoskernels)
  else()
    set(kokkos_kernels KokkosKernels::all_libs)
  endif()
  find_package(PkgConfig REQUIRED)
endif()

add_subdirectory(core)
add_subdirectory(grid)
if(PSAMMOS_ENABLE_PLANEWAVE)
  add_subdirectory(planewave)
endif()

if(PSAMMOS_BUILD_DRIVERS)
  find_package(CLI11 2 REQUIRED)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()

if(PSAMMOS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
