find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
gapscope_library(gapscope_kineto gapscope_model simdjson::simdjson ZLIB::ZLIB)
