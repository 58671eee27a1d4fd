# Run by CPack. The probes are loaded into the user's programs, which may run in a container or on a node with an older
# glibc than this machine's. So the packages get probes that are built for glibc 2.28.
get_filename_component(project ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
execute_process(COMMAND ${project}/scripts/setup-toolchain RESULT_VARIABLE failed)
if(failed)
  message(WARNING "The probes in this package need a glibc at least as new as this machine's.")
  return()
endif()
set(portable ${project}/build/portable)
execute_process(COMMAND ${CMAKE_COMMAND} -S ${project} -B ${portable} -G Ninja -DGAPSCOPE_TESTS=OFF -DGAPSCOPE_CUDA=OFF
                        "-DGAPSCOPE_CUDA_HEADERS=${CPACK_GAPSCOPE_CUDA_HEADERS}"
                        --toolchain ${CMAKE_CURRENT_LIST_DIR}/Portable.cmake COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${portable} --target gapscope_probes COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE packed ${CPACK_TEMPORARY_DIRECTORY}/libgapscope_*.so)
foreach(probe ${packed})
  get_filename_component(name ${probe} NAME)
  if(EXISTS ${portable}/lib/gapscope/${name})
    file(COPY_FILE ${portable}/lib/gapscope/${name} ${probe})
  endif()
endforeach()
