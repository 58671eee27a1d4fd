add_subdirectory(programs)
gapscope_test(recorder_tests gapscope_supervisor gapscope_recording)
add_dependencies(recorder_tests gapscope recorded_programs)
target_compile_definitions(recorder_tests PRIVATE GAPSCOPE_RECORDED_DIR="${PROJECT_BINARY_DIR}/tests/recorded"
                                                  $<$<TARGET_EXISTS:stand_in_gpu>:GAPSCOPE_STAND_IN_GPU>)
if(TARGET gapscope_cupti)
  target_sources(recorder_tests PRIVATE ${PROJECT_SOURCE_DIR}/probes/cupti/buffer_pool.cpp)
  target_include_directories(recorder_tests SYSTEM PRIVATE ${GAPSCOPE_CUDA_HEADERS})
endif()

gapscope_script_tests(record)
