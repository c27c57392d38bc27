# Settings of every target of this project; none of them but the language reaches a user's target.
function(psammos_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra
                         $<$<BOOL:${PSAMMOS_WARNINGS_AS_ERRORS}>:-Werror>)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

# psammos_add_module(name sources...) makes psammos::name, with the headers in ./include.
function(psammos_add_module name)
  add_library(psammos_${name} ${ARGN})
  add_library(psammos::${name} ALIAS psammos_${name})
  target_include_directories(psammos_${name} PUBLIC
                             $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  psammos_configure_target(psammos_${name})
endfunction()
