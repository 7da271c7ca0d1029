find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(hwy 1.0 REQUIRED)

# pip and FetchContent run no set-up script first, so a Kokkos that is missing is built here.
set(own_kokkos "${PROJECT_BINARY_DIR}/kokkos")
find_package(Kokkos QUIET PATHS "${PROJECT_SOURCE_DIR}/.deps/kokkos" "${own_kokkos}")
if(NOT Kokkos_FOUND)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/install-kokkos" "${own_kokkos}" COMMAND_ERROR_IS_FATAL ANY)
  find_package(Kokkos REQUIRED PATHS "${own_kokkos}")
endif()
find_package(KokkosKernels REQUIRED HINTS "${Kokkos_DIR}/..")

if(NOT "OPENMP" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} lacks OpenMP. See docs/building.md.")
endif()

carya_add_backend(cpu csr_plan.cpp dense.cpp kernels.cpp krylov.cpp lines.cpp memory.cpp pipeline.cpp
  pivoted.cpp plan.cpp plugin.cpp schedule.cpp spmv.cpp spmv_once.cpp team.cpp)
carya_unite(carya_cpu)
target_link_libraries(carya_cpu PRIVATE Kokkos::kokkoskernels Kokkos::kokkos OpenMP::OpenMP_CXX hwy::hwy)
target_compile_options(carya_cpu PRIVATE -fno-math-errno)

# The kernels keep vectors in arrays, so they need a length known when compiling, and two lanes for
# a complex number. The bug for which Highway avoids its portable vectors concerns integers only.
# Better targets have lower bits, so HWY_AVX3-1 is all its later variants.
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "HWY_BROKEN_EMU128=0;HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|(HWY_AVX3-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# A call for each of AddressSanitizer's checks would make the kernels ten times slower again.
if(CMAKE_CXX_FLAGS MATCHES "(--param=asan-instrumentation-with-call-threshold)")
  set_source_files_properties(kernels.cpp PROPERTIES COMPILE_OPTIONS ${CMAKE_MATCH_1}=100000)
endif()
