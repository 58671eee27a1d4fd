gapscope_library(gapscope_machine Threads::Threads ${CMAKE_DL_LIBS})
gapscope_add_folders()
