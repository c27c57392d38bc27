psammos_add_module(augment src/augmentation.cpp src/operator.cpp src/pairs.cpp src/radial.cpp)
if(PSAMMOS_ENABLE_TUNED_KERNELS)
  target_sources(psammos_augment PRIVATE tuned/consumers.cpp)
  target_compile_definitions(psammos_augment PRIVATE
                             PSAMMOS_MATRIX_INSTRUCTION=${PSAMMOS_MATRIX_INSTRUCTION})
else()
  target_sources(psammos_augment PRIVATE src/density.cpp src/integrals.cpp src/stress.cpp)
endif()
target_link_libraries(psammos_augment PUBLIC psammos::planewave)
