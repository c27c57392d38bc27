# An application that needs only md_reduce, and gets psammos by the ROUTE find_package,
# add_subdirectory or FetchContent. The last two take the checkout in SOURCE.
cmake_minimum_required(VERSION 4.4)
project(application LANGUAGES C CXX)

set(PSAMMOS_ENABLE_GRID OFF CACHE BOOL "")
set(PSAMMOS_ENABLE_PLANEWAVE OFF CACHE BOOL "")
if(ROUTE STREQUAL find_package)
  find_package(psammos 0.1 REQUIRED COMPONENTS md_reduce ${MORE_COMPONENTS})
elseif(ROUTE STREQUAL add_subdirectory)
  add_subdirectory(${SOURCE} psammos)
else()
  include(FetchContent)
  FetchContent_Declare(psammos GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(psammos)
endif()

if(TARGET psammos::planewave OR TARGET psammos-com)
  message(FATAL_ERROR "The application got more than it asked for.")
endif()

enable_testing()
add_subdirectory(../../examples/embedding examples)
