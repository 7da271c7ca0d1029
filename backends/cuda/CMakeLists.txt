find_package(CUDAToolkit 12 REQUIRED)

carya_add_backend(cuda cholesky.cu pivoted.cu plan.cpp plugin.cu spmv.cu symv.cu walk_plan.cpp)
target_link_libraries(carya_cuda PRIVATE CUDA::cudart_static OpenMP::OpenMP_CXX)
