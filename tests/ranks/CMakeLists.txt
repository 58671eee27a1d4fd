find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(script ranks_test.py mpi_test.py)
  add_test(NAME "ranks: ${script}" COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties("ranks: ${script}" PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT
    "GAPSCOPE=$<TARGET_FILE:gapscope>;GAPSCOPE_SANITIZE=${GAPSCOPE_SANITIZE};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/sources")
endforeach()
