add_library(stand_in_nvml MODULE stand_in_nvml.c)
set_target_properties(stand_in_nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

gapscope_test(machine_tests gapscope_json gapscope_text)
add_dependencies(machine_tests stand_in_nvml)
target_compile_definitions(machine_tests PRIVATE STAND_IN_NVML="$<TARGET_FILE:stand_in_nvml>")
