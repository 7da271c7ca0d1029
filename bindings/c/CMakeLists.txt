carya_add_part(csr_calls.cpp devices.cpp direct.cpp handles.cpp iterative.cpp kernels.cpp matrices.cpp)
target_include_directories(carya_objects PRIVATE ..)
