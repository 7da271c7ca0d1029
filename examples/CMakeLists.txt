# Builds within Carya's tree, or alone against an installed Carya.
cmake_minimum_required(VERSION 3.25)
project(carya_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(carya REQUIRED)
endif()

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE carya::carya)
