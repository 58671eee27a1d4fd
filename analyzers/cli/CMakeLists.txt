find_package(Boost REQUIRED COMPONENTS program_options)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gapscope ${sources})
target_compile_definitions(gapscope PRIVATE GAPSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gapscope PRIVATE
  Boost::program_options
  gapscope_supervisor gapscope_load gapscope_events
  gapscope_pipeline gapscope_compare gapscope_watch
  gapscope_text gapscope_json gapscope_html gapscope_csv gapscope_perfetto)
