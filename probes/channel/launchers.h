#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gapscope::rec {

// The sign of progress that costs next to nothing: each thread counts its own launches, where the supervisor sees them.
struct Launchers {
  static constexpr size_t kSlots = 1024;

  struct alignas(64) Slot {
    std::atomic<uint32_t> tid;  // 0 while it is free
    std::atomic<uint32_t> pid;
    std::atomic<uint64_t> launches;  // never set back, so that the sum over all slots only grows
    std::atomic<bool> in_call;       // it launches, or waits for the GPU
  };

  // Threads that find none free share the last.
  Slot& claim(uint32_t pid, uint32_t tid) {
    uint32_t index = 0;
    for (uint32_t free = 0; index + 1 < kSlots && !slots[index].tid.compare_exchange_strong(free, tid); free = 0)
      ++index;
    slots[index].pid = pid;
    for (uint32_t known = used; known <= index && !used.compare_exchange_weak(known, index + 1);) {
    }
    return slots[index];
  }

  std::atomic<bool> wanted;  // set before the program starts
  std::atomic<uint32_t> used;
  Slot slots[kSlots];
};

}  // namespace gapscope::rec
