# The installed CMake package, the manual and the CPack archive.
include(CMakePackageConfigHelpers)

get_property(psammos_components GLOBAL PROPERTY psammos_components)
configure_file(cmake/psammosConfig.cmake.in package/psammosConfig.cmake @ONLY)
# Before version 1, a minor release may change the interface.
write_basic_package_version_file(package/psammosConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${psammos_package_folder})
install(FILES cmake/planewave_dependencies.cmake DESTINATION ${psammos_package_folder})

install(FILES LICENSE README.md CHANGELOG.md CITATION.cff CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples/embedding DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME psammos-${PROJECT_VERSION}-${psammos_back_end})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/build/" "/\\\\.git/")
  include(CPack)
endif()
