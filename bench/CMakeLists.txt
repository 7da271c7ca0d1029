# One program for each benchmark and library, in bin/bench. A peer that is not found is left out.

include(CaryaFind)
find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(CARYA_PEER_PATH "" CACHE STRING "Prefixes to search first for the benchmarks' peers")
list(PREPEND CMAKE_PREFIX_PATH ${CARYA_PEER_PATH})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin/bench")

add_library(bench_symv OBJECT symv/main.cpp)
add_library(bench_cholesky OBJECT cholesky/main.cpp cholesky/workloads.cpp)
foreach(harness bench_symv bench_cholesky)
  target_include_directories(${harness} PUBLIC . "${PROJECT_SOURCE_DIR}/conformance")
  target_link_libraries(${harness} PUBLIC carya::carya PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
endforeach()

# add_contender(BENCHMARK NAME SOURCE [LIBRARY...])
function(add_contender benchmark name source)
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      return()
    endif()
  endforeach()
  add_executable(${benchmark}_${name} ${benchmark}/${source})
  target_compile_definitions(${benchmark}_${name} PRIVATE "CARYA_PEER_NAME=\"${name}\"")
  target_link_libraries(${benchmark}_${name} PRIVATE bench_${benchmark} ${ARGN})
endfunction()

# The wheels of MKL and cuDSS hold no unversioned library names.
carya_find_library(MKL LIBRARY libmkl_rt.so.3 HEADER mkl_pardiso.h)
carya_find_library(OpenBLAS LIBRARY openblas)
carya_find_library(CHOLMOD LIBRARY cholmod HEADER cholmod.h)

add_contender(symv Carya carya.cpp)
add_contender(symv MKL blas.cpp MKL::MKL)
add_contender(symv OpenBLAS blas.cpp OpenBLAS::OpenBLAS)
add_contender(symv read cpu_read.cpp OpenMP::OpenMP_CXX)
add_contender(cholesky Carya carya.cpp)
add_contender(cholesky PARDISO pardiso.cpp MKL::MKL)
add_contender(cholesky CHOLMOD cholmod.cpp CHOLMOD::CHOLMOD)

if(CARYA_CUDA)
  find_package(CUDAToolkit REQUIRED)
  carya_find_library(cuDSS LIBRARY libcudss.so.1 HEADER cudss.h)
  add_contender(symv cuBLAS cublas.cu CUDA::cublas)
  add_contender(cholesky cuDSS cudss.cpp cuDSS::cuDSS CUDA::cublas CUDA::cudart)
  add_contender(cholesky cuSOLVER cusolver.cpp CUDA::cusolver CUDA::cusparse CUDA::cudart)
endif()
