add_library(carya_conformance STATIC
  checks.cpp cholesky_checks.cpp krylov_checks.cpp level1_checks.cpp level2_checks.cpp memory_checks.cpp
  pivoting_checks.cpp preconditioner_checks.cpp qr_checks.cpp spmv_checks.cpp staircase_checks.cpp symv_checks.cpp)
carya_unite(carya_conformance)
target_include_directories(carya_conformance PUBLIC .)
target_link_libraries(carya_conformance PUBLIC carya::carya)
# Many instantiations that each run briefly: compile time matters more than their speed.
target_compile_options(carya_conformance PRIVATE -O1)
