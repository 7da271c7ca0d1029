# Installs Carya, moves the tree, and builds and runs the examples against it as a user would.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(work "${BUILD}/install-test")
file(REMOVE_RECURSE "${work}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${work}/installed")
file(RENAME "${work}/installed" "${work}/moved")
run("${work}/moved/bin/carya" solve "${SOURCE}/examples/bridge.mtx")
run("${CMAKE_COMMAND}" -S "${SOURCE}/examples" -B "${work}/build" -G "${GENERATOR}" "-DCMAKE_PREFIX_PATH=${work}/moved")
run("${CMAKE_COMMAND}" --build "${work}/build")
run("${work}/build/tour")
if(NOT output MATCHES "2 H x = 8 14.*u = 1 2,.*x again = 1 2")
  message(FATAL_ERROR "The example's output is wrong.")
endif()
file(REMOVE_RECURSE "${work}")
