find_package(nlohmann_json 3.10 REQUIRED)
gapscope_library(gapscope_json gapscope_compare nlohmann_json::nlohmann_json)
