add_subdirectory(programs)
gapscope_test(recorder_tests gapscope_supervisor gapscope_recording)
add_dependencies(recorder_tests gapscope recorded_programs)
target_compile_definitions(recorder_tests PRIVATE GAPSCOPE_RECORDED_DIR="${PROJECT_BINARY_DIR}/tests/recorded"
                                                  $<$<TARGET_EXISTS:stand_in_gpu>:GAPSCOPE_STAND_IN_GPU>)
if(TARGET gapscope_cupti)
  target_sources(recorder_tests PRIVATE ${PROJECT_SOURCE_DIR}/probes/cupti/buffer_pool.cpp)
  target_include_directories(recorder_tests SYSTEM PRIVATE ${GAPSCOPE_CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
endif()

# The end-to-end tests drive processes and signals, which Python says more briefly. One CTest case for each class.
find_program(GAPSCOPE_PYTHON python3)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(STRINGS ${script} classes REGEX "^class .*RecordCase")
  foreach(line ${classes})
    string(REGEX REPLACE "^class ([A-Za-z]+).*" "\\1" class "${line}")
    add_test(NAME "record: ${class}" COMMAND ${GAPSCOPE_PYTHON} -B ${script} ${class})
    set_tests_properties("record: ${class}" PROPERTIES ENVIRONMENT GAPSCOPE_BUILD=${PROJECT_BINARY_DIR}
                                                       SKIP_RETURN_CODE 77 TIMEOUT 300)
    # Some of these look for all GPU jobs on the machine, and others start several, whose load would spoil a diagnosis.
    if(script MATCHES "test_(inspect|hangs|watch|lines|unnoticed)")
      set_tests_properties("record: ${class}" PROPERTIES RESOURCE_LOCK gpu_jobs)
    endif()
  endforeach()
endforeach()
