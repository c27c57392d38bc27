include(GNUInstallDirs)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE psammos_bin_to_lib)
set(psammos_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/psammos)

# Settings of every target of this project; none of them but the language reaches a user's target.
function(psammos_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
  set_target_properties(${target} PROPERTIES
    C_STANDARD 23
    POSITION_INDEPENDENT_CODE ON
    INSTALL_RPATH_USE_LINK_PATH ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH
               $ORIGIN $ORIGIN/${psammos_bin_to_lib})
endfunction()

# Makes the library psammos_<name> known as psammos::<name>, here and in the installed package.
function(psammos_install_component name)
  add_library(psammos::${name} ALIAS psammos_${name})
  set_target_properties(psammos_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS psammos_${name} EXPORT ${name}_targets)
  install(EXPORT ${name}_targets NAMESPACE psammos:: DESTINATION ${psammos_package_folder})
  set_property(GLOBAL APPEND PROPERTY psammos_components ${name})
endfunction()

# psammos_add_module(name sources...) makes psammos::name, with the headers in ./include.
function(psammos_add_module name)
  add_library(psammos_${name} ${ARGN})
  psammos_configure_target(psammos_${name})
  set_target_properties(psammos_${name} PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(psammos_${name} PUBLIC
                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
  psammos_install_component(${name})
endfunction()

# psammos_add_program(name sources...) makes a program that is installed.
function(psammos_add_program name)
  add_executable(${name} ${ARGN})
  psammos_configure_target(${name})
  install(TARGETS ${name})
endfunction()
