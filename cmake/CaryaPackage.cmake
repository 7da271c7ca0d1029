# Installs the library, so that `find_package(carya)` gives `carya::carya`.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/carya")
install(TARGETS carya EXPORT carya INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT carya NAMESPACE carya:: FILE caryaConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(caryaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/caryaConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)
