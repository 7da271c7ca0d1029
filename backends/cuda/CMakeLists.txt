find_package(CUDAToolkit 12 REQUIRED)

carya_add_backend(cuda cholesky.cu graph.cpp memory.cpp plan.cpp plugin.cu queue.cpp spmv.cu sweep_plan.cu walk_plan.cpp)
target_link_libraries(carya_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS} OpenMP::OpenMP_CXX)

# Compiles a source once for each scalar, as CARYA_SCALAR, so that the slow ones build in parallel.
function(add_for_scalars source)
  foreach(scalar IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${source}_${scalar}" name)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#define CARYA_SCALAR ${scalar}\n#include \"cuda/${source}\"\n")
    target_sources(carya_cuda PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  endforeach()
endfunction()

add_for_scalars(pivoted.cu float double Complex<float> Complex<double>)
add_for_scalars(krylov.cu float double Complex<float> Complex<double>)
add_for_scalars(dense.cu float double Complex<float> Complex<double> DoubleDouble Complex<DoubleDouble> Half)
