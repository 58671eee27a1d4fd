find_package(Boost REQUIRED)
gapscope_library(gapscope_names gapscope_causes Boost::headers)
