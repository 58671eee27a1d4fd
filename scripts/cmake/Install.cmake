# What `cmake --install`, CPack and the wheel deliver. Programs find their libraries in ../lib/gapscope, so the tree can
# move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS gapscope)
if(TARGET gapscope-scenario)
  set_target_properties(gapscope-scenario PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gapscope/bundled")
  install(TARGETS gapscope-scenario)
endif()

install(TARGETS gapscope_markers EXPORT gapscope)
install(EXPORT gapscope NAMESPACE gapscope:: FILE gapscope-config.cmake DESTINATION share/cmake/gapscope)
write_basic_package_version_file(gapscope-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/gapscope-config-version.cmake DESTINATION share/cmake/gapscope)

# A wheel's tree lies inside its Python package, but man and the shells look in the environment's own share folder.
set(share share)
if(SKBUILD)
  set(share ${SKBUILD_DATA_DIR}/share)
endif()

# The manual page and the completion are both drawn from --help, so they cannot fall behind it.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT gapscope.1 DEPENDS gapscope scripts/install/make-manual
                     COMMAND ${PROJECT_SOURCE_DIR}/scripts/install/make-manual $<TARGET_FILE:gapscope> gapscope.1)
  add_custom_target(manual ALL DEPENDS gapscope.1)
  install(FILES ${PROJECT_BINARY_DIR}/gapscope.1 DESTINATION ${share}/man/man1)
endif()
install(FILES scripts/install/completion.bash DESTINATION ${share}/bash-completion/completions RENAME gapscope)
install(FILES scripts/install/completion.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _gapscope)
install(FILES README.md LICENSE DESTINATION ${share}/doc/gapscope)
install(DIRECTORY docs DESTINATION ${share}/doc/gapscope)
# The HTML report embeds d3.
install(FILES /usr/share/doc/node-d3-zoom/copyright DESTINATION ${share}/doc/gapscope RENAME LICENSE.d3 OPTIONAL)
if(GAPSCOPE_BUNDLED_LICENCES)
  install(DIRECTORY ${GAPSCOPE_BUNDLED_LICENCES}/ DESTINATION ${share}/doc/gapscope/bundled)
endif()
