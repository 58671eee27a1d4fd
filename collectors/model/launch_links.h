#pragma once

#include <vector>

#include "collectors/model/trace.h"

namespace gapscope {

// Work with this correlation id was queued by threads[thread].cuda_calls[index], or by a call inside it.
struct Launch {
  uint32_t correlation;
  ThreadId thread;
  uint32_t index;
};

// Turns the correlation id in each GpuWork::launch into the call that queued it.
// `nested` has, for each thread, the ids of the calls that were dropped for lying inside another.
void link_launches(Trace& trace, const std::vector<std::vector<Launch>>& nested, unsigned jobs);

}  // namespace gapscope
