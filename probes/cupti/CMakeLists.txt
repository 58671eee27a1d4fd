include(../channel/Injected.cmake)
# CUPTI is loaded at run time: only its headers are needed here.
find_path(GAPSCOPE_CUPTI_INCLUDE cupti.h PATHS ${GAPSCOPE_CUDA_HEADERS} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(NOT GAPSCOPE_CUDA_HEADERS OR NOT GAPSCOPE_CUPTI_INCLUDE)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gapscope_injected(gapscope_cupti ${sources})
target_include_directories(gapscope_cupti SYSTEM PRIVATE ${GAPSCOPE_CUDA_HEADERS})
target_compile_definitions(gapscope_cupti PRIVATE GAPSCOPE_TOOLKIT="${CUDAToolkit_BIN_DIR}/..")
target_link_options(gapscope_cupti PRIVATE LINKER:-soname,libgapscope_cupti.so
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
