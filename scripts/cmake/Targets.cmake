# One folder is one target: a new source file or folder needs no edit elsewhere.

# Adds every folder below this one that has a CMakeLists.txt.
function(gapscope_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# gapscope_library(NAME dependency...): a static library of this folder's .cpp files.
function(gapscope_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# gapscope_test(NAME dependency...): a Catch2 program of this folder's .cpp files, one CTest case for each test.
function(gapscope_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE gapscope_test_support ${ARGN})
  # Optimising Catch2's macros takes far longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  catch_discover_tests(${name} TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 300)
endfunction()

# gapscope_script_tests(PREFIX): one CTest case for each class in this folder's test_*.py. These end-to-end tests drive
# processes and signals, which Python says more briefly.
function(gapscope_script_tests prefix)
  find_program(GAPSCOPE_PYTHON python3)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
    file(STRINGS ${script} classes REGEX "^class .*(RecordCase|ModuleCase)")
    foreach(line ${classes})
      string(REGEX REPLACE "^class ([A-Za-z]+).*" "\\1" class "${line}")
      add_test(NAME "${prefix}: ${class}" COMMAND ${GAPSCOPE_PYTHON} -B ${script} ${class})
      set_tests_properties("${prefix}: ${class}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT
                           "GAPSCOPE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/recorder")
      # Some of these look for all GPU jobs on the machine, and others start several, whose load would spoil a diagnosis.
      if(script MATCHES "test_(inspect|hangs|watch|lines|unnoticed|blocks)")
        set_tests_properties("${prefix}: ${class}" PROPERTIES RESOURCE_LOCK gpu_jobs COST 100)  # so they start first
      endif()
    endforeach()
  endforeach()
endfunction()

# gapscope_embed(TARGET SYMBOL FILE): defines `const std::string_view gapscope::SYMBOL` as the text of FILE.
function(gapscope_embed target symbol file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace gapscope {
extern const std::string_view @symbol@;
const std::string_view @symbol@ = R"embedded(@text@)embedded";
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
