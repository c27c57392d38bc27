# The benchmark and the tests link the same objects as the shared library.
add_library(psammos_cp2k_objects OBJECT drop_in.cpp host_plan.cpp recorder.cpp translate.cpp)
target_include_directories(psammos_cp2k_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(psammos_cp2k_objects PUBLIC psammos::grid)
psammos_configure_target(psammos_cp2k_objects)

add_library(psammos_cp2k SHARED $<TARGET_OBJECTS:psammos_cp2k_objects>)
target_link_libraries(psammos_cp2k PRIVATE psammos::grid)
psammos_configure_target(psammos_cp2k)
# A preloaded library must export nothing but what it means to replace.
target_link_options(psammos_cp2k PRIVATE
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Nor must it bring a second MPI into CP2K.
target_link_options(psammos_cp2k PRIVATE -Wl,--as-needed)
psammos_install_component(cp2k)
