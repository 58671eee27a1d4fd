# These use the built program as a user would. The page's tests are skipped where there is no Chromium.
foreach(subject compare formats page)
  add_test(NAME "views: ${subject}" COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties("views: ${subject}" PROPERTIES ENVIRONMENT "GAPSCOPE=$<TARGET_FILE:gapscope>"
                                                      SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
