// Marks phases and threads for a profiler. Header only; does nothing when no profiler is attached.
#pragma once

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <unistd.h>

#include "probes/channel/thread_id.h"

namespace gapscope::nvtx {

// A range from here to the end of the scope. gapscope counts steps by the range that repeats.
class Range {
 public:
  explicit Range(const char* name) { nvtxRangePushA(name); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { nvtxRangePop(); }
};

// Names the calling thread both for NVTX and for the kernel, which takes 15 characters at most.
inline void name_this_thread(const char* name) {
  pthread_setname_np(pthread_self(), name);
  nvtxNameOsThreadA(static_cast<uint32_t>(rec::thread_id()), name);
}

}  // namespace gapscope::nvtx
