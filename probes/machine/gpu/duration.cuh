#pragma once

#include <cstdint>

namespace gapscope::gpu {

// Makes a kernel last as long on every GPU: the scope that holds it does not end before its time.
// All of the kernel's blocks must fit on the GPU at once.
class LastAtLeast {
 public:
  __device__ explicit LastAtLeast(int64_t ns) : end_(clock_ns() + ns) {}
  __device__ ~LastAtLeast() {
    while (threadIdx.x == 0 && clock_ns() < end_) continue;
  }

 private:
  __device__ static int64_t clock_ns() {
    int64_t time = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
#endif
    return time;
  }

  int64_t end_;
};

}  // namespace gapscope::gpu
