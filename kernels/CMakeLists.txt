carya_add_part(src/symv.cpp)
