#pragma once

#include <cstddef>
#include <cstdint>

namespace gapscope::interpose {

struct Backtrace {
  static constexpr size_t kDeepest = 40;
  uint64_t addresses[kDeepest];  // innermost first
  size_t size = 0;
};

// Adds the calling thread's frames, up to the first that has no unwind table.
void unwind(Backtrace& trace);

}  // namespace gapscope::interpose
