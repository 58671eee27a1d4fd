cmake_minimum_required(VERSION 3.22)
project(gapscope VERSION 0.1.0 DESCRIPTION "Tells you why your GPU sits idle" LANGUAGES C CXX)

option(GAPSCOPE_TESTS "Build the tests" ON)
option(GAPSCOPE_CUDA "Build the CUDA parts when a toolkit is found" ON)
option(GAPSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(GAPSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(scripts/cmake/Toolchain.cmake)
include(scripts/cmake/Targets.cmake)

add_subdirectory(probes)
add_subdirectory(collectors)
add_subdirectory(analyzers)
add_subdirectory(scenarios)
if(GAPSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
