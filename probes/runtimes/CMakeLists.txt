include(../channel/Injected.cmake)
add_library(gapscope_runtime_hooks STATIC hooks.cpp cpython.cpp jvm.cpp loaded_object.cpp)
gapscope_guest_code(gapscope_runtime_hooks)
target_compile_options(gapscope_runtime_hooks PRIVATE -fno-exceptions)
target_link_libraries(gapscope_runtime_hooks PUBLIC gapscope_channel)

gapscope_injected(gapscope_dotnet dotnet.cpp)
target_compile_options(gapscope_dotnet PRIVATE -fno-exceptions)
