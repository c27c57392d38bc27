cmake_minimum_required(VERSION 4.4)
project(psammos VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Kernels of electronic structure and molecular dynamics on Kokkos")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "psammos needs GCC 16, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX and delete ${PROJECT_BINARY_DIR}.")
endif()
# There are no C++ modules here, and nvcc cannot take the options that look for them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()

include(cmake/options.cmake)
include(cmake/targets.cmake)

if(PSAMMOS_ENABLE_MPI AND NOT TARGET MPI::MPI_CXX)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
endif()
if(PSAMMOS_ENABLE_FORTRAN)
  enable_language(Fortran)
endif()

add_subdirectory(core)
foreach(module grid planewave augment md_reduce)
  string(TOUPPER ${module} switch)
  if(PSAMMOS_ENABLE_${switch})
    add_subdirectory(${module})
  endif()
endforeach()
add_subdirectory(bindings)

if(PSAMMOS_BUILD_TESTS)
  enable_testing()
endif()
if(PSAMMOS_BUILD_DRIVERS)
  enable_language(C)
  find_package(PkgConfig REQUIRED)
  find_package(CLI11 2 REQUIRED)
  find_package(nlohmann_json 3.9 REQUIRED)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
if(PSAMMOS_BUILD_TESTS)
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
