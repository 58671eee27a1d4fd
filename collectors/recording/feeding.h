#pragma once

#include "collectors/recording/gpu_code.h"

namespace gapscope::recording {

struct Feeding : Interval {
  GpuCode::Kind kind = GpuCode::Kind::kNone;
};

// Cuts a thread's time into stretches in which it launches, waits for the GPU, or is away from it. Its native stack is
// seen too seldom for that, so those looks only tell what each place in its Python code is for.
std::vector<Feeding> feeding_of(const Trace& trace, const Thread& thread, const Interval& window);

}  // namespace gapscope::recording
