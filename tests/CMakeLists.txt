find_package(doctest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Kokkos REQUIRED)
include(CaryaFind)
carya_find_library(GMP LIBRARY gmp HEADER gmpxx.h REQUIRED)

# Compile time matters more than the tests' own speed.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1>)
add_library(test_runner STATIC doctest.cpp)
target_compile_definitions(test_runner PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test_runner PUBLIC doctest::doctest)

add_library(test_support OBJECT main.cpp support.cpp)
target_link_libraries(test_support PUBLIC carya_conformance test_runner)

add_executable(carya_tests
  analysis_test.cpp batch_test.cpp c_test.cpp cholesky_test.cpp cli_test.cpp conformance_test.cpp csr_calls_test.cpp
  dense_test.cpp fast_math.cpp fuzz_test.cpp interrupt_test.cpp iterative_test.cpp limits_test.cpp
  matrix_market_test.cpp precision_test.cpp preconditioner_test.cpp property_test.cpp registry_test.cpp
  singular_test.cpp solver_test.cpp threads_test.cpp tuning_test.cpp)
carya_unite(carya_tests)
set_source_files_properties(fast_math.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math" SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(carya_tests PRIVATE test_support GMP::GMP nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
add_dependencies(carya_tests carya_cli)

add_executable(faults faults_test.cpp)
set_target_properties(faults PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
target_link_libraries(faults PRIVATE test_support ${CMAKE_DL_LIBS})
add_library(faulty MODULE faulty_backend.cpp)
set_target_properties(faulty PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tests")
target_link_libraries(faulty PRIVATE carya::headers ${CMAKE_DL_LIBS})
add_dependencies(faults faulty)

foreach(fake empty fast future noisy partial slow weak wrong)
  add_library(fake_${fake} MODULE fake_backend.cpp)
  set_target_properties(fake_${fake} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tests")
  if(NOT fake STREQUAL "wrong")
    set_target_properties(fake_${fake} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  target_compile_definitions(fake_${fake} PRIVATE "FAKE=\"${fake}\"")
  target_include_directories(fake_${fake} PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
  target_link_libraries(fake_${fake} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(carya_tests fake_${fake})
endforeach()

add_executable(own_kokkos own_kokkos.cpp)
set_target_properties(own_kokkos PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(own_kokkos PRIVATE carya_conformance test_runner Kokkos::kokkos OpenMP::OpenMP_CXX)

add_executable(allocations allocations.cpp)
set_target_properties(allocations PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
target_link_libraries(allocations PRIVATE carya_conformance test_runner)

add_executable(blas_test blas_test.cpp)
target_link_libraries(blas_test PRIVATE carya::blas test_runner OpenMP::OpenMP_CXX)

add_executable(fortran_test fortran_test.f90)
target_link_libraries(fortran_test PRIVATE carya::fortran)

add_test(NAME host COMMAND carya_tests --test-suite=host)
foreach(device cpu cuda)
  add_test(NAME ${device} COMMAND carya_tests --test-suite=device --device=${device})
  set_tests_properties(${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
if(CARYA_CUDA)
  add_executable(cuda_streams cuda_streams.cu)
  target_link_libraries(cuda_streams PRIVATE carya_conformance doctest::doctest)
  add_test(NAME cuda_streams COMMAND cuda_streams)
  set_tests_properties(cuda_streams PROPERTIES SKIP_RETURN_CODE 77)
endif()
add_test(NAME faults COMMAND faults)
add_test(NAME allocations COMMAND allocations)
add_test(NAME own_kokkos COMMAND own_kokkos)
add_test(NAME drop_in COMMAND blas_test)
add_test(NAME fortran COMMAND fortran_test)
if(CARYA_PYTHON)
  add_test(NAME python COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/python")
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
foreach(package archives blas fetch_content pip)
  add_test(NAME ${package} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages/${package}" "${PROJECT_BINARY_DIR}")
  set_tests_properties(${package} PROPERTIES LABELS packages SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME sanitized
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/sanitized" "${PROJECT_BINARY_DIR}" "${PROJECT_BINARY_DIR}/sanitized")
set_tests_properties(fetch_content PROPERTIES FIXTURES_SETUP sanitized_libraries)
set_tests_properties(sanitized PROPERTIES LABELS packages FIXTURES_REQUIRED sanitized_libraries)

# add_ranks_test(NAME RANKS TARGET [ARGUMENT...]). Open MPI is told to take more ranks than there are
# cores, and root, as in a container.
set(mpi_settings OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 CACHE INTERNAL "")
function(add_ranks_test name ranks target)
  add_test(NAME ${name}_${ranks}
    COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name}_${ranks} PROPERTIES LABELS ranks TIMEOUT 120 ENVIRONMENT "${mpi_settings}")
endfunction()

if(CARYA_MPI)
  add_executable(distributed_test distributed_test.cpp)
  target_link_libraries(distributed_test PRIVATE carya::mpi carya_conformance test_runner)
  foreach(ranks 1 2 4 6)
    add_ranks_test(distributed ${ranks} distributed_test --minimal)
  endforeach()
endif()
if(CARYA_PETSC)
  add_executable(petsc_test petsc_test.cpp)
  target_link_libraries(petsc_test PRIVATE PkgConfig::CaryaPetsc MPI::MPI_CXX test_runner)
  add_dependencies(petsc_test carya_petsc)
  foreach(ranks 1 3)
    add_ranks_test(petsc ${ranks} petsc_test -dll_append $<TARGET_FILE:carya_petsc>)
  endforeach()
  add_test(NAME petsc_tutorials COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packages/petsc" "${PROJECT_BINARY_DIR}")
  set_tests_properties(petsc_tutorials PROPERTIES LABELS ranks SKIP_RETURN_CODE 77 ENVIRONMENT "${mpi_settings}")
endif()

# Fresh memory is filled with junk, which shows up any array that is read before it is written.
set_tests_properties(host cpu PROPERTIES ENVIRONMENT MALLOC_PERTURB_=165)
