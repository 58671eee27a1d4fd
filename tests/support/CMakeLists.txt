gapscope_library(gapscope_test_support Catch2::Catch2 gapscope_model)
target_compile_definitions(gapscope_test_support PUBLIC GAPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                        GAPSCOPE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
