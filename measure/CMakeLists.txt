add_library(carya_measure STATIC cases.cpp workbench.cpp)
carya_unite(carya_measure)
target_include_directories(carya_measure PUBLIC .)
target_link_libraries(carya_measure PUBLIC carya_conformance)
