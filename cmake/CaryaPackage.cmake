# What the installed tree needs to be found, by CMake and by pkg-config, and its archives.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/carya")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(cmake_to_include "../../${lib_to_include}")
configure_file(cmake/caryaConfig.cmake.in package/caryaConfig.cmake @ONLY)
configure_file(cmake/carya.pc.in package/carya.pc @ONLY)
write_basic_package_version_file(package/caryaConfigVersion.cmake COMPATIBILITY SameMinorVersion)

foreach(export caryaTargets caryaStaticTargets)
  install(EXPORT ${export} NAMESPACE carya:: DESTINATION "${package_folder}")
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/package/caryaConfig.cmake" "${PROJECT_BINARY_DIR}/package/caryaConfigVersion.cmake"
  cmake/CaryaDependencies.cmake cmake/CaryaDeploy.cmake cmake/CaryaFind.cmake cmake/CaryaFortran.cmake
  DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/package/carya.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Carya project")
  set(CPACK_PACKAGE_VENDOR "The Carya project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsuitesparse-dev, libmetis-dev, zlib1g-dev")
  include(CPack)
endif()
