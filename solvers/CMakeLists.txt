include(CaryaFind)
carya_find_library(AMD LIBRARY amd HEADER amd.h REQUIRED)
carya_find_library(METIS LIBRARY metis HEADER metis.h REQUIRED)

carya_add_part(
  direct/condition.cpp direct/driver.cpp direct/factorization.cpp direct/solve.cpp direct/system.cpp
  ordering/amd.cpp ordering/graph.cpp ordering/metis.cpp ordering/rcm.cpp
  symbolic/amalgamation.cpp symbolic/analysis.cpp symbolic/elimination.cpp symbolic/forest.cpp
  symbolic/front_tree.cpp symbolic/permute.cpp)
target_include_directories(carya PRIVATE .)
target_link_libraries(carya PRIVATE AMD::AMD METIS::METIS)
