# The package is whole in the build tree too: add its folder `python` to PYTHONPATH.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED PATHS "${nanobind_folder}" NO_DEFAULT_PATH)

nanobind_add_module(carya_python NB_SUPPRESS_WARNINGS NB_DOMAIN carya direct.cpp interrupt.cpp iterative.cpp kernels.cpp module.cpp)
carya_unite(carya_python)
get_target_property(nanobind_library carya_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w)
target_include_directories(carya_python PRIVATE ..)
target_link_libraries(carya_python PRIVATE carya::static OpenMP::OpenMP_CXX)
target_link_options(carya_python PRIVATE LINKER:--exclude-libs,ALL)

set(package "${PROJECT_BINARY_DIR}/python/carya")
set_target_properties(carya_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "")
file(GLOB sources CONFIGURE_DEPENDS carya/*.py carya/*.pyi carya/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  configure_file("${source}" "${package}/${name}" COPYONLY)
endforeach()

install(TARGETS carya_python DESTINATION carya COMPONENT python EXCLUDE_FROM_ALL)
carya_deploy_backends(carya_python DESTINATION carya COMPONENT python EXCLUDE_FROM_ALL)
