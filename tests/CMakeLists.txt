find_package(Catch2 3 REQUIRED)
include(Catch)

set(shared_sources
  embedding/failure_test.cpp
  embedding/instance_test.cpp
  embedding/workloads.cpp
  support/files.cpp
  support/kokkos_events.cpp
  support/main.cpp)
add_executable(psammos-tests ${shared_sources} support/traps.cpp)
set_source_files_properties(${shared_sources} PROPERTIES UNITY_GROUP shared)
target_include_directories(psammos-tests PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(psammos-tests PRIVATE psammos_driver_support Catch2::Catch2)
psammos_configure_target(psammos-tests)
add_dependencies(psammos-tests psammos-bench)
# Most of a file's time goes into headers. The modules' tests stay apart, having names in common.
set_target_properties(psammos-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# add_tests(module sources...) also adds the module's tests on many ranks.
function(add_tests module)
  target_sources(psammos-tests PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${module})
  target_link_libraries(psammos-tests PRIVATE psammos::${module})
  if(PSAMMOS_ENABLE_MPI)
    target_sources(psammos-tests PRIVATE ranks/${module}_test.cpp)
    set_source_files_properties(ranks/${module}_test.cpp PROPERTIES UNITY_GROUP ${module})
  endif()
endfunction()

# The emulator spends its time switching threads; optimising its kernels only slows the build.
function(add_emulation source)
  if(NOT PSAMMOS_ON_GPU)
    target_sources(psammos-tests PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O1)
  endif()
endfunction()

add_tests(core core/lattice_test.cpp core/machine_test.cpp core/numerics_test.cpp core/text_test.cpp)
if(NOT PSAMMOS_ON_GPU)
  target_sources(psammos-tests PRIVATE support/emulated_machine.cpp)
endif()

if(PSAMMOS_ENABLE_GRID)
  add_tests(grid
    drivers/commands_test.cpp
    drivers/formats_test.cpp
    grid/assign_test.cpp
    grid/bad_input_test.cpp
    grid/basis_set_test.cpp
    grid/builder_test.cpp
    grid/contract_test.cpp
    grid/derivatives_test.cpp
    grid/drop_in_test.cpp
    grid/kernels_test.cpp
    grid/recording_test.cpp
    reference/cp2k_test.cpp
    support/direct_evaluation.cpp
    support/random_list.cpp)
  add_emulation(support/emulated_stage.cpp)
  target_link_libraries(psammos-tests PRIVATE psammos_grid_driver psammos_cp2k_client
                        psammos_cp2k_objects)
  add_dependencies(psammos-tests psammos-grid psammos_cp2k)
endif()

if(PSAMMOS_ENABLE_PLANEWAVE)
  add_tests(planewave
    planewave/blocks_test.cpp
    planewave/eigensolver_test.cpp
    planewave/hamiltonian_test.cpp
    planewave/local_test.cpp
    planewave/model.cpp
    planewave/pseudopotential_test.cpp)
  add_emulation(planewave/emulated_local.cpp)
  add_executable(psammos-test-cycles bindings/cycles.c)
  target_link_libraries(psammos-test-cycles PRIVATE psammos::c)
  psammos_configure_target(psammos-test-cycles)
  add_test(NAME "the C interface can be initialised again" COMMAND psammos-test-cycles)
  add_executable(psammos-test-host-ends bindings/host_ends_kokkos.cpp)
  target_link_libraries(psammos-test-host-ends PRIVATE psammos::c psammos::core)
  psammos_configure_target(psammos-test-host-ends)
  add_test(NAME "the C interface frees its objects when the host ends Kokkos"
           COMMAND psammos-test-host-ends)
endif()

if(PSAMMOS_ENABLE_AUGMENT)
  add_tests(augment
    augment/analytic.cpp
    augment/consumers_test.cpp
    augment/operator_test.cpp)
  add_emulation(augment/emulated_test.cpp)
  set(scf_tests reference/espresso_test.cpp scf/driver_test.cpp scf/input_test.cpp)
  target_sources(psammos-tests PRIVATE ${scf_tests})
  set_source_files_properties(${scf_tests} PROPERTIES UNITY_GROUP scf)
  target_link_libraries(psammos-tests PRIVATE psammos_scf_driver)
  add_dependencies(psammos-tests psammos-scf)
endif()

if(PSAMMOS_ENABLE_MD_REDUCE)
  add_tests(md_reduce md_reduce/driver_test.cpp md_reduce/groups_test.cpp)
  add_dependencies(psammos-tests psammos-com)
endif()

if(PSAMMOS_ENABLE_AUGMENT AND PSAMMOS_ENABLE_MD_REDUCE)
  target_sources(psammos-tests PRIVATE bindings/c_test.cpp)
  set_source_files_properties(bindings/c_test.cpp PROPERTIES UNITY_GROUP shared)
  target_link_libraries(psammos-tests PRIVATE psammos::c)
endif()
if(PSAMMOS_ENABLE_GRID AND PSAMMOS_ENABLE_AUGMENT AND PSAMMOS_ENABLE_MD_REDUCE)
  set(across_modules drivers/output_test.cpp properties/invariance_test.cpp)
  target_sources(psammos-tests PRIVATE ${across_modules})
  set_source_files_properties(${across_modules} PROPERTIES UNITY_GROUP shared)
endif()
if(TARGET psammos::fortran AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  add_test(NAME "the Fortran module matches the C header"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bindings/compare_fortran_with_c
                   ${CMAKE_Fortran_COMPILER} ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/bindings)
endif()

if(PSAMMOS_ENABLE_MPI)
  set(launcher ENVIRONMENT PSAMMOS_MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
# A program linked with CUDA cannot start without a driver, so it is not run at build time.
set(discovery DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES SKIP_RETURN_CODE 4 ${launcher})
catch_discover_tests(psammos-tests TEST_SPEC ~[mpi] ${discovery})
# Ranks that share a core with another test spend their time waiting for each other.
catch_discover_tests(psammos-tests TEST_SPEC [mpi] ${discovery} RUN_SERIAL ON)
