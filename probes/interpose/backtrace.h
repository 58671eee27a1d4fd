#pragma once

#include <cstddef>
#include <cstdint>

namespace gapscope::interpose {

struct Backtrace {
  static constexpr size_t kDeepest = 44;
  uint64_t addresses[kDeepest];  // innermost first
  size_t size = 0;
};

// Adds the calling thread's frames, up to the first that has no unwind table. `own_stack` is an address on the stack
// that the thread came from.
void unwind(Backtrace& trace, const void* own_stack);

}  // namespace gapscope::interpose
