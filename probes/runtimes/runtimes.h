#pragma once

#include "probes/channel/pen.h"
#include "probes/runtimes/loaded_object.h"

namespace gapscope::runtimes {

// Each returns true once there is nothing more to try. `caller` has just opened a file, and only if it is the runtime
// itself may the runtime be called.
bool hook_cpython(rec::Channel& channel, const LoadedObject& caller);
bool hook_jvm(rec::Channel& channel, const LoadedObject& caller);

inline constinit std::atomic<bool> silenced = false;

// Writes a collection that began at `start` and ends now, on the calling thread.
inline void write_collection(rec::Channel& channel, int64_t start, rec::Hold::Why why, std::string_view detail) {
  constexpr int64_t kShortestWatched = 10 * rec::kMillisecond;
  if (start == 0 || silenced) return;
  if (!channel.recording && !(channel.watching && rec::clock_now() - start >= kShortestWatched)) return;
  rec::write_once(channel, rec::Hold{rec::on_this_thread(start, rec::clock_now()), why, detail});
}

}  // namespace gapscope::runtimes
