gapscope_library(gapscope_html gapscope_json)

# The page is one file: its style, d3 and its own scripts go into the template as the build is configured.
find_path(GAPSCOPE_D3_DIR d3-zoom/dist/d3-zoom.min.js PATHS /usr/share/nodejs /usr/lib/nodejs
          DOC "The folder that holds d3-zoom, d3-scale and the modules that they need")
if(NOT GAPSCOPE_D3_DIR)
  message(FATAL_ERROR "d3-zoom is missing. Run scripts/setup; or, away from Debian and Ubuntu, run "
                      "'npm install d3-zoom@1 d3-scale@2' and pass -DGAPSCOPE_D3_DIR=$PWD/node_modules")
endif()
set(script_files)
foreach(module array color format interpolate scale dispatch selection drag ease timer transition zoom)
  list(APPEND script_files ${GAPSCOPE_D3_DIR}/d3-${module}/dist/d3-${module}.min.js)
endforeach()
foreach(script elements tints code_views cards time_bar flame_graph canvas phase_band touch lane_chart lanes idle_lane
               gap_plot timeline rank_plot gap_walk gap_panels run_view tables comparison_view theme main)
  list(APPEND script_files ${CMAKE_CURRENT_SOURCE_DIR}/page/${script}.js)
endforeach()
set(scripts "")
foreach(file ${script_files})
  file(READ ${file} text)
  string(APPEND scripts "${text}\n")
endforeach()
file(READ page/page.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script_files} page/page.css)
configure_file(page/page.html page.html @ONLY)
gapscope_embed(gapscope_html kPageTemplate ${CMAKE_CURRENT_BINARY_DIR}/page.html)
