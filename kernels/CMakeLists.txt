carya_add_part(src/blas.cpp src/tuning.cpp)
