gapscope_test(recording_tests gapscope_recording)

if(GAPSCOPE_HAVE_CUDA)
  add_executable(marks_ranges programs/marks_ranges.cpp)
  set_target_properties(marks_ranges PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(marks_ranges PRIVATE gapscope_nvtx Threads::Threads)
  add_dependencies(recording_tests gapscope marks_ranges)
  target_compile_definitions(recording_tests PRIVATE GAPSCOPE_MARKS_RANGES="$<TARGET_FILE:marks_ranges>")
endif()
