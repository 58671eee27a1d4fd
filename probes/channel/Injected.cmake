# Code that runs inside someone else's program: no sanitizer, no exported name that it does not ask for, and no
# shared library but libc, so that it cannot clash with the program's own libstdc++.
include_guard(GLOBAL)

add_custom_target(gapscope_probes)

function(gapscope_guest_code name)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${name} PRIVATE -fno-sanitize=all -fno-rtti -fasynchronous-unwind-tables)
endfunction()

# gapscope_injected(NAME source...): lib/gapscope/libNAME.so, built whenever the supervisor is.
function(gapscope_injected name)
  add_library(${name} MODULE ${ARGN})
  gapscope_guest_code(${name})
  target_link_libraries(${name} PRIVATE gapscope_channel Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
                      LINKER:--exclude-libs,ALL,--as-needed,--gc-sections,-z,now,-z,nodelete,-z,defs)
  add_dependencies(gapscope_probes ${name})
  install(TARGETS ${name} LIBRARY DESTINATION lib/gapscope)
endfunction()
