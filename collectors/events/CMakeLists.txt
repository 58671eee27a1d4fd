find_package(simdjson REQUIRED)
gapscope_library(gapscope_events gapscope_model simdjson::simdjson)
