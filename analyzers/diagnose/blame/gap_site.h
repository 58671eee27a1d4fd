#pragma once

#include "collectors/model/trace.h"

namespace gapscope {

// Up to this size a copy costs its round trip, not its bytes.
constexpr uint64_t kTinyCopyBytes = 64 * 1024;

// A gap and the work on either side of it.
struct GapSite {
  const Device& device;
  Interval gap;
  const GpuWork* previous;  // null before the first work
  const GpuWork* next;      // null if no work ends the gap
  ThreadId launcher;        // the thread that launches the next work, or that would have
  // The first part of the gap, in which the host had not launched. Empty if it is too short to examine.
  Interval late;
};

}  // namespace gapscope
