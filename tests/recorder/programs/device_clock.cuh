#pragma once

#include <cstdint>

__device__ inline uint64_t device_ns() {
  uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// Returns when it ended.
__device__ inline uint64_t spin_from(uint64_t start, uint64_t ns) {
  uint64_t now = start;
  while (now < start + ns) now = device_ns();
  return now;
}
