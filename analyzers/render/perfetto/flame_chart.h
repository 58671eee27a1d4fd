#pragma once

#include "collectors/model/trace.h"

namespace gapscope::perfetto {

// A frame, for as long as a thread was seen in it.
struct Flame : Interval {
  FrameId frame{};
};

// The thread's sightings as nested stretches: in order of start, and a caller before what it calls.
std::vector<Flame> flames_of(const Trace& trace, const Thread& thread);

}  // namespace gapscope::perfetto
