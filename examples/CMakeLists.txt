# Builds within Carya's tree, or alone against an installed Carya.
cmake_minimum_required(VERSION 4.4)
project(carya_examples LANGUAGES C CXX Fortran)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_C_STANDARD 23)
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  find_package(carya REQUIRED COMPONENTS fortran static)
endif()

function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_example(tour tour.cpp carya::carya)
add_example(heat heat.cpp carya::carya)
add_example(tridiagonal tridiagonal.cpp carya::carya)
add_example(solve_c solve.c carya::carya)
add_example(solve_fortran solve.f90 carya::fortran)

find_package(OpenACC QUIET)
if(TARGET OpenACC::OpenACC_Fortran)
  add_example(openacc openacc.f90 carya::fortran OpenACC::OpenACC_Fortran)
  # GNU Fortran's own default is a card that CUDA has dropped.
  set(turing -foffload-options=nvptx-none=-misa=sm_75)
  include(CheckLinkerFlag)
  check_linker_flag(Fortran ${turing} takes_turing)
  target_link_options(openacc PRIVATE $<$<BOOL:${takes_turing}>:${turing}>)
endif()

find_package(Eigen3 QUIET NO_MODULE)
find_package(Kokkos QUIET)
if(Eigen3_FOUND AND Kokkos_FOUND)
  add_example(in_place in_place.cpp carya::carya Eigen3::Eigen Kokkos::kokkos)
endif()

# A program that takes all of Carya with it.
if(PROJECT_IS_TOP_LEVEL)
  add_example(heat_static heat.cpp carya::static)
  install(TARGETS heat_static DESTINATION bin)
  carya_deploy_backends(heat_static DESTINATION bin)
endif()
