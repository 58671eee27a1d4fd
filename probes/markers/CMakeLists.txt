# The one public header. NVTX's own header comes from the user's CUDA Toolkit.
include(GNUInstallDirs)
add_library(gapscope_markers INTERFACE)
add_library(gapscope::markers ALIAS gapscope_markers)
set_target_properties(gapscope_markers PROPERTIES EXPORT_NAME markers)
target_include_directories(gapscope_markers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gapscope_markers INTERFACE ${CMAKE_DL_LIBS})
install(FILES gapscope/markers.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gapscope)
