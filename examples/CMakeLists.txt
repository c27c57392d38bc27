add_library(psammos_driver_support STATIC support/numbers.cpp support/runtime.cpp
            support/temporary_folder.cpp)
target_include_directories(psammos_driver_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(psammos_driver_support PUBLIC psammos::core CLI11::CLI11
                      nlohmann_json::nlohmann_json)
psammos_configure_target(psammos_driver_support)

if(PSAMMOS_ENABLE_GRID)
  pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
  # All but main, so that the tests can call the parts.
  add_library(psammos_grid_driver STATIC
    grid/commands.cpp
    grid/cube_file.cpp
    grid/demo.cpp
    grid/elements.cpp
    grid/job.cpp
    grid/matrix_market.cpp
    grid/overlap.cpp
    grid/replay.cpp
    grid/resample.cpp
    grid/task_file.cpp
    grid/water_box.cpp
    grid/xyz_file.cpp
    support/grid_numbers.cpp)
  target_link_libraries(psammos_grid_driver PUBLIC psammos_driver_support psammos::grid
                        PRIVATE PkgConfig::FFTW)
  psammos_configure_target(psammos_grid_driver)
  # Each of the drivers' short files would spend most of its time on Kokkos's headers.
  set_target_properties(psammos_grid_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  psammos_add_program(psammos-grid grid/main.cpp)
  target_link_libraries(psammos-grid PRIVATE psammos_grid_driver)
endif()

if(PSAMMOS_ENABLE_MD_REDUCE)
  psammos_add_program(psammos-com
    com/analysis.cpp
    com/data_file.cpp
    com/dump_file.cpp
    com/main.cpp
    com/report.cpp
    com/selection.cpp)
  target_link_libraries(psammos-com PRIVATE psammos_driver_support psammos::md_reduce)
  set_target_properties(psammos-com PROPERTIES UNITY_BUILD ON)
endif()

if(PSAMMOS_ENABLE_AUGMENT)
  pkg_check_modules(LIBXC REQUIRED IMPORTED_TARGET libxc)
  add_library(psammos_scf_driver STATIC
    scf/arithmetic.cpp
    scf/atomic_sum.cpp
    scf/bands.cpp
    scf/bravais.cpp
    scf/calculation.cpp
    scf/cards.cpp
    scf/electrostatics.cpp
    scf/exchange_correlation.cpp
    scf/fields.cpp
    scf/functional.cpp
    scf/input.cpp
    scf/k_points.cpp
    scf/mixer.cpp
    scf/namelists.cpp
    scf/occupations.cpp
    scf/ranks.cpp
    scf/report.cpp
    scf/results.cpp
    scf/solvers.cpp
    scf/system.cpp
    scf/terms.cpp)
  target_link_libraries(psammos_scf_driver PUBLIC psammos_driver_support psammos::augment
                        PRIVATE PkgConfig::LIBXC)
  psammos_configure_target(psammos_scf_driver)
  set_target_properties(psammos_scf_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)

  psammos_add_program(psammos-scf scf/main.cpp)
  target_link_libraries(psammos-scf PRIVATE psammos_scf_driver)
endif()

add_subdirectory(embedding)
get_directory_property(embedding_examples DIRECTORY embedding BUILDSYSTEM_TARGETS)
foreach(example IN LISTS embedding_examples)
  psammos_configure_target(${example})
endforeach()
