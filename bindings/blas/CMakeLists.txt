target_sources(carya_objects PRIVATE product.cpp)

add_library(carya_blas SHARED spinning.c symbols.c)
target_compile_definitions(carya_blas PRIVATE _POSIX_C_SOURCE=200809L "CARYA_LIBRARY=\"$<TARGET_SONAME_FILE_NAME:carya>\"")
target_link_libraries(carya_blas PRIVATE carya::headers ${CMAKE_DL_LIBS})
set_target_properties(carya_blas PROPERTIES C_VISIBILITY_PRESET hidden BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
add_dependencies(carya_blas carya)
carya_publish(carya_blas blas)
