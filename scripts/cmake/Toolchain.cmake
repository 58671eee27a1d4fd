# Language levels, warnings, output folders and the optional CUDA toolkit (GAPSCOPE_HAVE_CUDA, GAPSCOPE_CUDA_HEADERS).
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Most of a file's compile time goes to library headers, so each folder is compiled as one batch.
# Names in anonymous namespaces must therefore be unique within a folder.
option(CMAKE_UNITY_BUILD "Compile each folder as one batch" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gapscope)

include_directories(${PROJECT_SOURCE_DIR})
# Designated initialisers leave fields at their defaults on purpose; GCC 12 misreports -Wrestrict in std::string.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${GAPSCOPE_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")
if(GAPSCOPE_SANITIZE)
  set(sanitize -fsanitize=${GAPSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitize}>")
  add_link_options(-fsanitize=${GAPSCOPE_SANITIZE})
endif()
find_package(Threads REQUIRED)

set(GAPSCOPE_HAVE_CUDA OFF)
if(GAPSCOPE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    # Machine code for Hopper, and PTX that the driver compiles for any other GPU from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPU architectures")
    set(CMAKE_CUDA_STANDARD 20)
    enable_language(CUDA)
    # CMake before 3.25.2 does not know that nvcc takes C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    find_package(CUDAToolkit REQUIRED)
    if(GAPSCOPE_WERROR)
      add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Werror>")
    endif()
    set(GAPSCOPE_HAVE_CUDA ON)
    set(GAPSCOPE_CUDA_HEADERS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
  endif()
endif()
message(STATUS "CUDA parts: ${GAPSCOPE_HAVE_CUDA}")
