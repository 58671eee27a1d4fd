# A toolchain file that builds for glibc 2.28, with what scripts/setup-toolchain installs.
get_filename_component(toolchain ${CMAKE_CURRENT_LIST_DIR}/../../build/toolchain ABSOLUTE)
set(tools ${toolchain}/bin/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
set(CMAKE_CUDA_HOST_COMPILER ${tools}-g++)
list(PREPEND CMAKE_PREFIX_PATH ${toolchain})
set(GAPSCOPE_BUNDLED_LICENCES ${toolchain}/licences)
set(Boost_USE_STATIC_LIBS ON)

# The old system's C++ library is too old for C++20, so we link our own and keep it private. Boost, to which we pass
# streams, must use the same one. The unwinder stays shared, so that exceptions can pass between libraries.
set(link_flags "-static-libstdc++ -Wl,--exclude-libs,ALL,--as-needed,--disable-new-dtags")
set(CMAKE_EXE_LINKER_FLAGS_INIT ${link_flags})
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${link_flags})
