find_package(Boost REQUIRED)
gapscope_library(gapscope_ncu gapscope_support Boost::headers)
