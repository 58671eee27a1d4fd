find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
gapscope_library(gapscope_outside gapscope_channel_host gapscope_format gapscope_machine gapscope_python fmt::fmt
                 PkgConfig::LIBDW Threads::Threads)
