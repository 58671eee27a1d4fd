find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
gapscope_library(gapscope_recording gapscope_model gapscope_format PkgConfig::LIBDW)
