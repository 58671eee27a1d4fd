// The CUPTI probe's part in `with gapscope.record()`. Needs no CUDA header.
#pragma once

#include "probes/channel/channel.h"

namespace gapscope::cupti {

constexpr const char* kGpuBlock = "gapscope_gpu_block";  // a GpuBlock of the probe's

// CUPTI is attached for each block. There are no hooks to keep other threads out of CUDA meanwhile, so `open` and
// `close` are called with the GIL held. They write a note of whatever goes wrong.
struct GpuBlock {
  // Returns whether the GPU's work will be recorded. Every block's channel must lie at the same address.
  bool (*open)(rec::Channel& channel);
  // Waits for the work that the block has queued, up to the deadline, and hands over the last records.
  void (*finish)(int64_t deadline);
  // Returns why CUPTI still slows launches, or null.
  const char* (*close)();
};

// For a driver that starts in the middle of a block.
void join_open_block();

}  // namespace gapscope::cupti
