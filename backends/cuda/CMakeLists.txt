find_package(CUDAToolkit 12 REQUIRED)

# These take long, here and in a driver that compiles their PTX, so each is a module of its own.
set(modules cholesky.cu dense.cu dense_extended.cu plugin.cu)
foreach(scalar float double Complex<float> Complex<double>)
  string(MAKE_C_IDENTIFIER "pivoted_${scalar}" name)
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "#define CARYA_SCALAR ${scalar}\n#include \"cuda/pivoted.cu\"\n")
  list(APPEND modules "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
endforeach()

carya_add_backend(cuda ${modules} graph.cpp krylov.cu memory.cpp plan.cpp queue.cpp spmv.cu sweep_plan.cu walk_plan.cpp)
carya_unite(carya_cuda)
set_source_files_properties(${modules} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(carya_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS} OpenMP::OpenMP_CXX)
