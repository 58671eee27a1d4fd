// Tells the CUPTI probe's threads from the program's.
#pragma once

#include <cstdint>

#include "probes/cupti/stand_down.h"

// The CUPTI probe finds this by its name.
extern "C" [[gnu::visibility("default")]] gapscope::cupti::Use gapscope_cupti_use;

namespace gapscope::interpose {

enum class ThreadOwner : uint8_t { kUnknown, kProgram, kCupti };

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadOwner thread_owner = ThreadOwner::kUnknown;

// Between two of the program's calls, lets the probe switch CUPTI if it wants to.
inline void offer_turn(bool after_wait) {
  if (const auto take_turn = gapscope_cupti_use.take_turn.load(std::memory_order_acquire)) [[unlikely]]
    take_turn(after_wait);
}

ThreadOwner find_thread_owner();

// Whether this thread was started by the CUPTI probe, and has CPUs to spare.
inline bool on_cupti_thread() {
  if (thread_owner == ThreadOwner::kUnknown) thread_owner = find_thread_owner();
  return thread_owner == ThreadOwner::kCupti;
}

}  // namespace gapscope::interpose
