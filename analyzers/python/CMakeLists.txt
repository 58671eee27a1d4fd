# The module finds the command and the libraries inside its own folder. With PYTHONPATH=build/python it uses this build's.
set(package ${PROJECT_BINARY_DIR}/python/gapscope)
file(GLOB sources CONFIGURE_DEPENDS gapscope/*.py gapscope/py.typed)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
foreach(target ${sources} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET target FILENAME name)
  file(CREATE_LINK ${target} ${package}/${name} SYMBOLIC)
endforeach()
