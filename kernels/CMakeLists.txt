carya_add_part(src/blas.cpp src/csr.cpp src/device_csr.cpp src/tuning.cpp src/tuning_file.cpp)
target_include_directories(carya_objects PRIVATE src)
