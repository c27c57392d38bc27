psammos_add_module(grid
  src/basis_set.cpp
  src/basis_tables.cpp
  src/builder.cpp
  src/bundles.cpp
  src/coefficient_stage.cpp
  src/contraction.cpp
  src/distributed_plan.cpp
  src/finite_check.cpp
  src/geometry.cpp
  src/halo_exchange.cpp
  src/large_pairs.cpp
  src/operators.cpp
  src/oracle_stage.cpp
  src/padded_grids.cpp
  src/pair_index.cpp
  src/pairs_to_coefficients.cpp
  src/pairs_to_forces.cpp
  src/pairs_to_matrix.cpp
  src/pieces.cpp
  src/plan.cpp
  src/portable_stage.cpp
  src/recording.cpp
  src/task_division.cpp
  src/task_list.cpp
  src/weight_tables.cpp)
# These take long enough to be worth a core each.
set_source_files_properties(src/pairs_to_coefficients.cpp src/pairs_to_forces.cpp
                            src/pairs_to_matrix.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(PSAMMOS_ENABLE_TUNED_KERNELS)
  target_sources(psammos_grid PRIVATE tuned/tuned_stage.cpp)
  set_source_files_properties(tuned/tuned_stage.cpp PROPERTIES COMPILE_DEFINITIONS
                              PSAMMOS_MATRIX_INSTRUCTION=${PSAMMOS_MATRIX_INSTRUCTION})
endif()
target_link_libraries(psammos_grid PUBLIC psammos::core)

add_subdirectory(cp2k)
