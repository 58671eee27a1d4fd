gapscope_test(cli_tests)
add_dependencies(cli_tests gapscope)

# Debian's own Python is the one that has python3-jsonschema.
add_test(NAME "cli_tests: reports follow the published schema"
         COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_schema.py $<TARGET_FILE:gapscope> ${PROJECT_SOURCE_DIR})
