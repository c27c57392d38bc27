pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)

add_library(psammos_driver_support STATIC support/numbers.cpp support/recorded_inputs.cpp)
target_include_directories(psammos_driver_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(psammos_driver_support PUBLIC psammos::grid CLI11::CLI11
                      PRIVATE ${kokkos_kernels})
psammos_configure_target(psammos_driver_support)

# All but main, so that the tests can call the parts.
add_library(psammos_grid_driver STATIC
  grid/commands.cpp
  grid/cube_file.cpp
  grid/demo.cpp
  grid/elements.cpp
  grid/matrix_market.cpp
  grid/overlap.cpp
  grid/replay.cpp
  grid/resample.cpp
  grid/task_file.cpp
  grid/water_box.cpp
  grid/xyz_file.cpp)
target_link_libraries(psammos_grid_driver PUBLIC psammos_driver_support PRIVATE PkgConfig::FFTW)
psammos_configure_target(psammos_grid_driver)

add_executable(psammos-grid grid/main.cpp)
target_link_libraries(psammos-grid PRIVATE psammos_grid_driver)
psammos_configure_target(psammos-grid)

add_executable(psammos-example-grid embed_grid.cpp)
target_link_libraries(psammos-example-grid PRIVATE psammos::grid)
psammos_configure_target(psammos-example-grid)
