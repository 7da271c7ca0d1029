# Fortran has no templates, so the module's source is put together here. In the files below, a line
#   !! [TYPE]... : NAME[=GENERIC]...
# starts a procedure that is made for each @name@ and each type letter @t@, with the entry @T@ and its
# real type @R@. The procedure carya_@t@@name@ is public, and belongs to the generic carya_GENERIC.
# @object@ is the last word of the name.

set(entry_s "real(c_float)")
set(entry_d "real(c_double)")
set(entry_c "complex(c_float_complex)")
set(entry_z "complex(c_double_complex)")
set(real_s "${entry_s}")
set(real_d "${entry_d}")
set(real_c "${entry_s}")
set(real_z "${entry_d}")

set(declarations "")
set(procedures "")

macro(add_procedure t)
  set(t "${t}")
  set(T "${entry_${t}}")
  set(R "${real_${t}}")
  string(CONFIGURE "${body}" procedure @ONLY)
  string(APPEND procedures "${procedure}")
  string(APPEND declarations "  public :: carya_${t}${name}\n")
  if(NOT generic STREQUAL "${t}${name}")
    list(APPEND generics ${generic})
    string(APPEND members_${generic} "    module procedure carya_${t}${name}\n")
  endif()
endmacro()

foreach(part devices kernels matrices direct iterative csr_calls)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part}.f90.in)
  file(READ ${part}.f90.in text)
  string(REPLACE "\n!! " ";" sections "${text}")
  list(POP_FRONT sections)
  foreach(section IN LISTS sections)
    string(REGEX MATCH "^([^:]*): ([^\n]*)(.*)" unused "${section}")
    set(body "${CMAKE_MATCH_3}")
    separate_arguments(types UNIX_COMMAND "${CMAKE_MATCH_1}")
    separate_arguments(names UNIX_COMMAND "${CMAKE_MATCH_2}")
    foreach(item IN LISTS names)
      string(REGEX REPLACE "=.*" "" name "${item}")
      string(REGEX REPLACE ".*=" "" generic "${item}")
      string(REGEX REPLACE ".*_" "" object "${name}")
      foreach(letter IN LISTS types)
        add_procedure("${letter}")
      endforeach()
      if(NOT types)
        add_procedure("")
      endif()
    endforeach()
  endforeach()
endforeach()

list(REMOVE_DUPLICATES generics)
foreach(generic IN LISTS generics)
  string(APPEND declarations
    "\n  public :: carya_${generic}\n  interface carya_${generic}\n${members_${generic}}  end interface\n")
endforeach()

configure_file(module.f90.in carya.f90 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/carya.f90" TYPE INCLUDE)

if(CMAKE_Fortran_COMPILER_LOADED)
  include(CaryaFortran)
  carya_add_fortran_module("${CMAKE_CURRENT_BINARY_DIR}/carya.f90")
endif()
