find_package(PkgConfig REQUIRED)
pkg_check_modules(RECORDING_ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_package(Boost REQUIRED)
gapscope_library(gapscope_format Boost::headers PkgConfig::RECORDING_ZSTD)
