psammos_add_module(fortran psammos.f90)
target_link_libraries(psammos_fortran PUBLIC psammos::c)

set(module_folder ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_folder ${CMAKE_INSTALL_INCLUDEDIR}/psammos/fortran)
set_target_properties(psammos_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${module_folder})
target_include_directories(psammos_fortran PUBLIC $<BUILD_INTERFACE:${module_folder}>
                           $<INSTALL_INTERFACE:${installed_folder}>)
# A compiled module suits only its own compiler, so the source goes along.
install(DIRECTORY ${module_folder}/ DESTINATION ${installed_folder})
install(FILES psammos.f90 DESTINATION ${installed_folder})
