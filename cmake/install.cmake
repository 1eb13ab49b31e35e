# The installed package and its archive.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/dynsurf)

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY src DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
install(TARGETS dynsurf_headers EXPORT dynsurfTargets)
install(EXPORT dynsurfTargets NAMESPACE dynsurf:: DESTINATION ${package_dir})
write_basic_package_version_file(dynsurfConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/dynsurfConfig.cmake cmake/dynsurfComponents.cmake
              ${PROJECT_BINARY_DIR}/dynsurfConfigVersion.cmake DESTINATION ${package_dir})
if(TARGET dynsurf_command)
  install(TARGETS dynsurf_command)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /[.]git /build/ /dynsurf-demo/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
