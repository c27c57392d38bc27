psammos_add_module(c src/arrays.cpp src/library.cpp)

# Private, so that Kokkos's compiler flags do not reach C and Fortran.
function(psammos_bind module source)
  if(TARGET psammos::${module})
    target_sources(psammos_c PRIVATE ${source})
    target_link_libraries(psammos_c PRIVATE psammos::${module})
  endif()
endfunction()
psammos_bind(planewave src/hamiltonian.cpp)
psammos_bind(augment src/augmentation.cpp)
psammos_bind(md_reduce src/groups.cpp)
