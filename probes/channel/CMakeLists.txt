include(Injected.cmake)
gapscope_library(gapscope_channel)
gapscope_guest_code(gapscope_channel)
target_compile_options(gapscope_channel PRIVATE -fno-exceptions)
