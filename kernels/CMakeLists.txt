carya_add_part(src/blas.cpp src/tuning.cpp src/tuning_file.cpp)
