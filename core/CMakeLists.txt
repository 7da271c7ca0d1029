carya_add_part(
  src/device.cpp src/matrix_market.cpp src/matrix_market_parser.cpp src/matrix_market_writer.cpp src/memory.cpp src/registry.cpp
  src/scanner.cpp src/sparse.cpp src/text_file.cpp
  LINKS OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(carya_objects PRIVATE src)
