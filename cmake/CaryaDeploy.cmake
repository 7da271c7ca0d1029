# For a program or library that links carya::static: puts the backends where it looks for them, in the
# folder `carya` beside it. With DESTINATION, the folder that the target is installed in, it installs them too.
#   carya_deploy_backends(TARGET [DESTINATION folder] [COMPONENT component])

cmake_policy(PUSH)
cmake_policy(VERSION 4.4)

function(carya_deploy_backends target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESTINATION" "")
  get_target_property(backends carya::static CARYA_BACKENDS)
  set(icd_folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-vendors")
  set(plugins "")
  set(icds "")
  foreach(backend IN LISTS backends)
    list(APPEND plugins "$<TARGET_FILE:carya::backend_${backend}>")
    list(APPEND icds "${icd_folder}/${backend}.icd")
    file(GENERATE OUTPUT "${icd_folder}/${backend}.icd" CONTENT "../$<TARGET_FILE_NAME:carya::backend_${backend}>\n")
  endforeach()

  set(folder "$<TARGET_FILE_DIR:${target}>/carya")
  add_custom_target(${target}_backends
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}/vendors"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${plugins} "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${icds} "${folder}/vendors"
    VERBATIM)
  add_dependencies(${target} ${target}_backends)
  if(arg_DESTINATION)
    install(FILES ${plugins} DESTINATION "${arg_DESTINATION}/carya" ${arg_UNPARSED_ARGUMENTS})
    install(FILES ${icds} DESTINATION "${arg_DESTINATION}/carya/vendors" ${arg_UNPARSED_ARGUMENTS})
  endif()
endfunction()

cmake_policy(POP)
