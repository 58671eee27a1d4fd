include(../channel/Injected.cmake)
add_library(gapscope_gc_hooks STATIC hooks.cpp cpython.cpp jvm.cpp)
gapscope_guest_code(gapscope_gc_hooks)
target_compile_options(gapscope_gc_hooks PRIVATE -fno-exceptions)
target_link_libraries(gapscope_gc_hooks PUBLIC gapscope_channel)

gapscope_injected(gapscope_dotnet dotnet.cpp)
target_compile_options(gapscope_dotnet PRIVATE -fno-exceptions)
