include(../channel/Injected.cmake)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gapscope_injected(gapscope_preload ${sources})
target_compile_options(gapscope_preload PRIVATE -fno-exceptions -U_FORTIFY_SOURCE)
target_link_libraries(gapscope_preload PRIVATE gapscope_runtime_hooks)
target_link_options(gapscope_preload PRIVATE LINKER:--wrap=_Unwind_Find_FDE)  # see backtrace.cpp
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_link_options(gapscope_preload PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/conditions.map)
endif()
