# Builds within Carya's tree, or alone against an installed Carya.
cmake_minimum_required(VERSION 3.25)
project(carya_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(carya REQUIRED)
endif()

foreach(example tour tridiagonal)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE carya::carya)
endforeach()
