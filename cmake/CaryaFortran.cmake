# Makes carya::fortran from the module's source, with the Fortran compiler in use.

function(carya_add_fortran_module source)
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/carya-modules")
  add_library(carya_fortran STATIC "${source}")
  add_library(carya::fortran ALIAS carya_fortran)
  set_target_properties(carya_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
  # A `mold` argument only picks the type.
  target_compile_options(carya_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wno-unused-dummy-argument>)
  target_include_directories(carya_fortran PUBLIC "${modules}")
  target_link_libraries(carya_fortran PUBLIC carya::carya)
endfunction()
