# Settings that all targets share. The build tree has the layout of the installed one.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_C_STANDARD 23)
set(CMAKE_CUDA_STANDARD 20)  # The newest that nvcc has before 13.3.
foreach(language C CXX CUDA)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-Wno-compare-reals;-std=f2008>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Compiles a target's sources several at a time, since most of a source's time goes to the headers and
# templates that all share. -DCMAKE_UNITY_BUILD=OFF compiles each alone.
function(carya_unite target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef CARYA_DEFINE\n#undef CARYA_INSTANTIATE")
  endif()
endfunction()

# Makes the plugin carya_NAME and its .icd file. It exports its entry point and nothing else, so
# what it links statically (Kokkos, the CUDA runtime) never meets the application's own copy.
function(carya_add_backend name)
  set(exports "${PROJECT_SOURCE_DIR}/backends/common/exports.map")
  set(folder "${PROJECT_BINARY_DIR}/lib/carya")
  add_library(carya_${name} MODULE ${ARGN})
  set_target_properties(carya_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}" INSTALL_RPATH ""
    EXPORT_NAME backend_${name})
  add_library(carya::backend_${name} ALIAS carya_${name})
  target_include_directories(carya_${name} PRIVATE
    "${PROJECT_SOURCE_DIR}/backends" "${PROJECT_SOURCE_DIR}/core/include" "${PROJECT_SOURCE_DIR}/core/src")
  target_link_options(carya_${name} PRIVATE "LINKER:--version-script=${exports},--no-undefined")
  add_dependencies(carya carya_${name})
  set_property(TARGET carya_static APPEND PROPERTY CARYA_BACKENDS ${name})

  file(GENERATE OUTPUT "${folder}/vendors/${name}.icd" CONTENT "../$<TARGET_FILE_NAME:carya_${name}>\n")
  install(TARGETS carya_${name} EXPORT caryaStaticTargets DESTINATION "${CMAKE_INSTALL_LIBDIR}/carya")
  install(FILES "${folder}/vendors/${name}.icd" DESTINATION "${CMAKE_INSTALL_LIBDIR}/carya/vendors")
endfunction()
