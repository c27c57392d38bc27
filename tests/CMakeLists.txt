find_package(Catch2 3 REQUIRED)
include(Catch)

add_executable(psammos-tests
  core/lattice_test.cpp
  core/machine_test.cpp
  core/numerics_test.cpp
  core/text_test.cpp
  drivers/commands_test.cpp
  drivers/formats_test.cpp
  grid/bad_input_test.cpp
  grid/basis_set_test.cpp
  grid/builder_test.cpp
  grid/contract_test.cpp
  grid/derivatives_test.cpp
  grid/drop_in_test.cpp
  grid/kernels_test.cpp
  grid/recording_test.cpp
  md_reduce/driver_test.cpp
  md_reduce/groups_test.cpp
  reference/cp2k_test.cpp
  support/direct_evaluation.cpp
  support/files.cpp
  support/main.cpp
  support/random_list.cpp)
if(NOT PSAMMOS_ON_GPU)
  target_sources(psammos-tests PRIVATE support/emulated_machine.cpp support/emulated_stage.cpp)
  # The emulator spends its time switching threads; optimising its kernels only slows the build.
  set_source_files_properties(support/emulated_stage.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
if(PSAMMOS_ENABLE_PLANEWAVE)
  target_sources(psammos-tests PRIVATE
    planewave/blocks_test.cpp
    planewave/eigensolver_test.cpp
    planewave/hamiltonian_test.cpp
    planewave/local_test.cpp
    planewave/model.cpp
    planewave/pseudopotential_test.cpp)
  if(NOT PSAMMOS_ON_GPU)
    target_sources(psammos-tests PRIVATE planewave/emulated_local.cpp)
    set_source_files_properties(planewave/emulated_local.cpp PROPERTIES COMPILE_OPTIONS -O1)
  endif()
  target_link_libraries(psammos-tests PRIVATE psammos::planewave)
endif()
if(PSAMMOS_ENABLE_AUGMENT)
  target_sources(psammos-tests PRIVATE
    augment/analytic.cpp
    augment/consumers_test.cpp
    augment/operator_test.cpp
    reference/espresso_test.cpp
    scf/driver_test.cpp
    scf/input_test.cpp)
  target_link_libraries(psammos-tests PRIVATE psammos_scf_driver)
  add_dependencies(psammos-tests psammos-scf)
endif()
target_include_directories(psammos-tests PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(psammos-tests PRIVATE psammos_grid_driver psammos_cp2k_client
                      psammos_cp2k_objects psammos::md_reduce Catch2::Catch2)
psammos_configure_target(psammos-tests)
add_dependencies(psammos-tests psammos-grid psammos-com psammos-bench psammos-example-grid
                 psammos_cp2k)

# A program linked with CUDA cannot start without a driver, so it is not run at build time.
catch_discover_tests(psammos-tests DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     PROPERTIES SKIP_RETURN_CODE 4)
