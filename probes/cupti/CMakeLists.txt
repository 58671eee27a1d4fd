include(../channel/Injected.cmake)
# CUPTI is loaded at run time: only its headers are needed here.
if(GAPSCOPE_HAVE_CUDA)
  find_path(GAPSCOPE_CUPTI_INCLUDE cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
                                                 ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
endif()
if(NOT GAPSCOPE_HAVE_CUDA OR NOT GAPSCOPE_CUPTI_INCLUDE)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gapscope_injected(gapscope_cupti ${sources})
target_include_directories(gapscope_cupti SYSTEM PRIVATE ${GAPSCOPE_CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gapscope_cupti PRIVATE GAPSCOPE_TOOLKIT="${CUDAToolkit_BIN_DIR}/..")
target_link_options(gapscope_cupti PRIVATE LINKER:-soname,libgapscope_cupti.so
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
