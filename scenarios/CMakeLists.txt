# A scenario with no kernel of its own is a .cpp file, which compiles several times faster.
if(GAPSCOPE_HAVE_CUDA)
  find_package(Boost REQUIRED COMPONENTS program_options)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
  add_executable(gapscope-scenario ${sources})
  # Line tables, so that a recording can name the line of each stall.
  target_compile_options(gapscope-scenario PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-g1> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-g1>)
  target_link_libraries(gapscope-scenario PRIVATE gapscope_machine gapscope_nvtx CUDA::cudart_static
                                                  Boost::program_options fmt::fmt nlohmann_json::nlohmann_json)
endif()
