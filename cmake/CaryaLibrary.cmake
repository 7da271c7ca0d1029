# libcarya, shared and static, from one set of objects that the parts add to.

add_library(carya_objects OBJECT)
set_target_properties(carya_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
carya_unite(carya_objects)

add_library(carya SHARED $<TARGET_OBJECTS:carya_objects>)
add_library(carya_static STATIC $<TARGET_OBJECTS:carya_objects>)
set_target_properties(carya_static PROPERTIES OUTPUT_NAME carya EXPORT_PROPERTIES CARYA_BACKENDS)

# Until 1.0 each minor version is an ABI of its own, and two of them can share a process.
set(carya_abi ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
file(CONFIGURE OUTPUT carya.map CONTENT
  "CARYA_${carya_abi} { global: carya_*; _ZN5carya*; _ZNK5carya*; _ZT[ISV]N5carya*; local: *; };\n")
target_link_options(carya PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/carya.map,--no-undefined")
# Its handlers for forks and for the end of a thread must outlast a dlclose.
target_link_options(carya PRIVATE LINKER:-z,nodelete)

# Installs a library, and names it carya::NAME both here and in the installed package.
function(carya_publish target name)
  add_library(carya::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${carya_abi})
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXPORT" "")
  if(NOT arg_EXPORT)
    set(arg_EXPORT caryaTargets)
  endif()
  install(TARGETS ${target} EXPORT ${arg_EXPORT} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

# For a backend, which does not link libcarya.
add_library(carya_headers INTERFACE)
target_include_directories(carya_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>")

carya_publish(carya_headers headers)
carya_publish(carya carya)
carya_publish(carya_static static EXPORT caryaStaticTargets)
# The public headers keep to C++20, so that nvcc reads them.
foreach(library carya carya_static)
  target_compile_features(${library} PUBLIC cxx_std_20)
endforeach()

# Adds the calling folder's sources and public headers to libcarya.
#   carya_add_part(SOURCE... [LINKS LIBRARY...])
function(carya_add_part)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LINKS")
  target_sources(carya_objects PRIVATE ${arg_UNPARSED_ARGUMENTS})
  foreach(library carya_objects carya carya_static)
    target_include_directories(${library} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
    target_link_libraries(${library} PRIVATE ${arg_LINKS})
  endforeach()
  install(DIRECTORY include/ TYPE INCLUDE)
endfunction()
