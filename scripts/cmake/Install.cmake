# What `cmake --install` and CPack deliver. Programs find their libraries in ../lib/gapscope, so the tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS gapscope)
if(TARGET gapscope-scenario)
  set_target_properties(gapscope-scenario PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gapscope/bundled")
  install(TARGETS gapscope-scenario gapscope_probe_gpu LIBRARY DESTINATION lib/gapscope)
endif()


install(TARGETS gapscope_markers EXPORT gapscope)
install(EXPORT gapscope NAMESPACE gapscope:: FILE gapscope-config.cmake DESTINATION share/cmake/gapscope)
write_basic_package_version_file(gapscope-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/gapscope-config-version.cmake DESTINATION share/cmake/gapscope)

# The manual page and the completion are both drawn from --help, so they cannot fall behind it.
add_custom_command(OUTPUT gapscope.1 DEPENDS gapscope scripts/install/make-manual
                   COMMAND ${PROJECT_SOURCE_DIR}/scripts/install/make-manual $<TARGET_FILE:gapscope> gapscope.1)
add_custom_target(manual ALL DEPENDS gapscope.1)
install(FILES ${PROJECT_BINARY_DIR}/gapscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/install/completion.bash DESTINATION share/bash-completion/completions RENAME gapscope)
install(FILES scripts/install/completion.zsh DESTINATION share/zsh/vendor-completions RENAME _gapscope)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The HTML report embeds d3.
install(FILES /usr/share/doc/node-d3-zoom/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.d3 OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME gapscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gapscope authors")
set(CPACK_PACKAGE_DESCRIPTION "Finds the gaps in a GPU trace, and names their cause, thread, call and rhythm.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/scripts/cmake/Bundle.cmake)
include(CPack)
