include(Injected.cmake)
gapscope_library(gapscope_channel)
gapscope_guest_code(gapscope_channel)
target_compile_options(gapscope_channel PRIVATE -fno-exceptions)

# The same code for our own processes, where a sanitizer must see its atomics to know what they order.
gapscope_library(gapscope_channel_host)
