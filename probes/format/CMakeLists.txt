find_package(PkgConfig REQUIRED)
pkg_check_modules(RECORDING_ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
gapscope_library(gapscope_format PkgConfig::RECORDING_ZSTD)
