#pragma once

#include <atomic>
#include <cstdint>

namespace gapscope::rec {

// The part of a run to record, where the program's own calls mark it. The first process to reach an end of it decides.
struct CaptureRange {
  enum class By : uint8_t { kNothing, kProfilerCalls, kSteps, kBlock };

  By by;
  uint32_t first_step;
  uint32_t steps;

  std::atomic<bool> opened;
  std::atomic<bool> closed;
};

}  // namespace gapscope::rec
