#include <cstdio>
#include <cstdlib>

#include "tests/recorder/programs/device_clock.cuh"
#include "tests/recorder/programs/gpu_step.h"

__global__ void step_kernel(uint64_t ns) { spin_from(device_ns(), ns); }

void gpu_step(int microseconds) {
  step_kernel<<<2, 32>>>(microseconds * uint64_t{1000});
  if (const cudaError_t error = cudaStreamSynchronize(nullptr); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    std::exit(2);
  }
}

GAPSCOPE_JAVA_STEP
