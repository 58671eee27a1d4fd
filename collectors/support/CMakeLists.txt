find_package(fmt REQUIRED)
find_package(Boost REQUIRED)
gapscope_library(gapscope_support Boost::headers fmt::fmt Threads::Threads)
