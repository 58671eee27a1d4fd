find_package(Catch2 2.13 REQUIRED)
include(Catch)
gapscope_add_folders()
