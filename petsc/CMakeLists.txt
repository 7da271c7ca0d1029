set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CaryaPetsc REQUIRED IMPORTED_TARGET GLOBAL PETSc>=3.18)

# PETSc finds the function that registers it by the file's name.
add_library(carya_petsc MODULE factors.cpp plugin.cpp)
carya_unite(carya_petsc)
target_include_directories(carya_petsc PRIVATE ../distributed)
target_link_libraries(carya_petsc PRIVATE carya::carya PkgConfig::CaryaPetsc MPI::MPI_CXX OpenMP::OpenMP_CXX)
set_target_properties(carya_petsc PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS carya_petsc DESTINATION "${CMAKE_INSTALL_LIBDIR}")
