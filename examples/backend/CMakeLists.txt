# A backend of a third party. With CARYA_VENDOR_PATH set to the build folder, Carya finds it.
cmake_minimum_required(VERSION 4.4)
project(carya_plain_backend LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(carya REQUIRED)
endif()

add_library(plain MODULE plain.c)
target_compile_features(plain PRIVATE c_std_23)
target_link_libraries(plain PRIVATE carya::headers)
file(GENERATE OUTPUT plain.icd CONTENT "$<TARGET_FILE:plain>\n")
