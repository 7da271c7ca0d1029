find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(Threads REQUIRED)

add_executable(carya_cli
  bench.cpp check.cpp compare.cpp convert.cpp devices.cpp main.cpp progress.cpp solve.cpp tune.cpp)
carya_unite(carya_cli)
target_compile_options(carya_cli PRIVATE -O1)  # The library does all the work.
set_target_properties(carya_cli PROPERTIES OUTPUT_NAME carya)
target_compile_definitions(carya_cli PRIVATE "CARYA_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(carya_cli PRIVATE
  carya::carya carya_conformance carya_measure CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
install(TARGETS carya_cli)
