#pragma once

#include "collectors/model/trace.h"

namespace gapscope::recording {

// What a native stack has to do with the GPU.
struct GpuCode {
  enum class Kind : uint8_t { kNone, kLaunches, kWaits };
  Kind kind = Kind::kNone;
  StringId call{};  // the outermost of CUDA's, if there is one
};

GpuCode gpu_code_in(const Trace& trace, StackId stack);

// Gives each thread that waited for the GPU up to the end the call that it was in, which CUPTI reports only on return.
void add_unended_cuda_calls(Trace& trace);

}  // namespace gapscope::recording
