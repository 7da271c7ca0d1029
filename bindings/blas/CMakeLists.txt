add_library(carya_blas SHARED blas.cpp)
target_include_directories(carya_blas PRIVATE ..)
target_link_libraries(carya_blas PRIVATE carya::carya OpenMP::OpenMP_CXX)
# Threads that end after a dlclose would run its destructor of their queues.
target_link_options(carya_blas PRIVATE LINKER:-z,nodelete)
set_target_properties(carya_blas PROPERTIES INSTALL_RPATH "$ORIGIN")
carya_publish(carya_blas blas)
