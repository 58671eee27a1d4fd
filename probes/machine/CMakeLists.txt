gapscope_library(gapscope_machine ${CMAKE_DL_LIBS})
gapscope_add_folders()
