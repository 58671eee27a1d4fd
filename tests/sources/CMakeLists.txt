# These write their traces as the profilers do, and go through the command line.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(script ${scripts})
  add_test(NAME "sources: ${script}" COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties("sources: ${script}" PROPERTIES TIMEOUT 300 ENVIRONMENT
                       "GAPSCOPE=$<TARGET_FILE:gapscope>;GAPSCOPE_SANITIZE=${GAPSCOPE_SANITIZE}")
endforeach()

if(GAPSCOPE_HAVE_CUDA)
  # NVTX loads this in place of a profiler, and it prints the ranges.
  add_library(print_ranges MODULE print_ranges.c)
  set_target_properties(print_ranges PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(print_ranges PRIVATE gapscope_nvtx)
  add_executable(marked_program marked_program.cpp)
  set_target_properties(marked_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(marked_program PRIVATE gapscope::markers gapscope_nvtx)
  add_test(NAME "sources: the marker header writes NVTX ranges" COMMAND marked_program)
  set_tests_properties("sources: the marker header writes NVTX ranges" PROPERTIES
                       ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:print_ranges>
                       PASS_REGULAR_EXPRESSION "^.gapscope:file_io:rotate results .gapscope:input_wait:camera ..")
endif()
