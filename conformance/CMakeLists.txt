add_library(carya_conformance STATIC cholesky_checks.cpp checks.cpp memory_checks.cpp symv_checks.cpp)
target_include_directories(carya_conformance PUBLIC .)
target_link_libraries(carya_conformance PUBLIC carya::carya)
