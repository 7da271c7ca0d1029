set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS CXX GLOBAL)

add_library(carya_mpi SHARED agreement.cpp pblas.cpp product.cpp ranks.cpp share.cpp)
target_include_directories(carya_mpi PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE ../bindings ../core/src)
target_link_libraries(carya_mpi PUBLIC carya::carya MPI::MPI_CXX PRIVATE OpenMP::OpenMP_CXX)
target_link_options(carya_mpi PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/carya.map,--no-undefined")
set_target_properties(carya_mpi PROPERTIES INSTALL_RPATH "$ORIGIN")
carya_publish(carya_mpi mpi EXPORT caryaMpiTargets)
install(EXPORT caryaMpiTargets NAMESPACE carya:: DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/carya")
install(DIRECTORY include/ TYPE INCLUDE)
