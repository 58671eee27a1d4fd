# These use the built program as a user would. The page's tests run once in each browser, if it is installed.
function(add_view_test name script)
  add_test(NAME "views: ${name}" COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties("views: ${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
    "GAPSCOPE=$<TARGET_FILE:gapscope>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/sources:${PROJECT_SOURCE_DIR}/tests/ranks")
endfunction()

add_view_test(compare compare_test.py)
add_view_test(formats formats_test.py)
add_view_test("page in Chromium" page_test.py Chromium)
add_view_test("page in Firefox" page_test.py Firefox)
