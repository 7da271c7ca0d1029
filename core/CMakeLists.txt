find_package(OpenMP REQUIRED COMPONENTS CXX GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

carya_add_part(
  src/device.cpp src/matrix_market.cpp src/matrix_market_parser.cpp src/memory.cpp src/registry.cpp
  src/scanner.cpp src/sparse.cpp src/text_file.cpp)
target_include_directories(carya PRIVATE src)
target_link_libraries(carya PRIVATE OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})
