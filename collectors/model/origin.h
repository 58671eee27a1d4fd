#pragma once

#include "collectors/model/trace.h"

namespace gapscope {

// Times on a source's own clock may be this large, either way, until they are moved.
constexpr Ns kLargestClockTime = 4 * kForever - 1;

// For sources whose clock counts from boot or from 1970: makes the earliest event time 0, and sets Trace::origin.
// Profilers write 0 for a time that they lost, so events a year from the rest get times that TraceBuilder refuses.
void move_origin_to_start(Trace& trace);

}  // namespace gapscope
