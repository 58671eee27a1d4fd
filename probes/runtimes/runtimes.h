#pragma once

#include "probes/channel/pen.h"

namespace gapscope::runtimes {

// Each returns true once there is nothing more to try.
bool hook_cpython(rec::Channel& channel);
bool hook_jvm(rec::Channel& channel, const void* caller);

// Writes a collection that began at `start` and ends now, on the calling thread.
inline void write_collection(rec::Channel& channel, int64_t start, rec::Hold::Why why, std::string_view detail) {
  if (start == 0 || !channel.recording.load(std::memory_order_relaxed)) return;
  rec::write_once(channel, rec::Hold{rec::on_this_thread(start, rec::clock_now()), why, detail});
}

}  // namespace gapscope::runtimes
