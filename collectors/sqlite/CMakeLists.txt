find_package(SQLite3 REQUIRED)
gapscope_library(gapscope_sqlite gapscope_model SQLite::SQLite3)
