# Finds a library that ships no CMake package, and makes the imported target NAME::NAME.
#   carya_find_library(NAME LIBRARY library [HEADER header] [REQUIRED])

include_guard()

function(carya_find_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBRARY;HEADER" "")
  find_library(${name}_LIBRARY ${arg_LIBRARY} ${arg_UNPARSED_ARGUMENTS})
  if(arg_HEADER)
    find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES mpi suitesparse ${arg_UNPARSED_ARGUMENTS})
  endif()
  if(${name}_LIBRARY AND (${name}_INCLUDE_DIR OR NOT arg_HEADER))
    add_library(${name}::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(${name}::${name} PROPERTIES
      IMPORTED_LOCATION "${${name}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
  endif()
endfunction()
