# The probe's GPU half. gapscope loads it at run time, and so runs without it.
if(GAPSCOPE_HAVE_CUDA)
  add_library(gapscope_probe_gpu MODULE measure_gpu.cu)
  target_link_libraries(gapscope_probe_gpu PRIVATE gapscope_machine CUDA::cudart_static)
  install(TARGETS gapscope_probe_gpu LIBRARY DESTINATION lib/gapscope)
endif()
