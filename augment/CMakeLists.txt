psammos_add_module(augment
  src/augmentation.cpp
  src/density.cpp
  src/integrals.cpp
  src/operator.cpp
  src/pairs.cpp
  src/radial.cpp
  src/stress.cpp)
target_link_libraries(psammos_augment PUBLIC psammos::planewave)
