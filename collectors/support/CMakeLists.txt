find_package(fmt REQUIRED)
gapscope_library(gapscope_support fmt::fmt Threads::Threads)
