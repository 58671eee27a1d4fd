#pragma once

#include <vector>

#include "probes/machine/gpu/resources.h"

namespace gapscope::scenario {

// Lets the host run ahead of the GPU, by so many steps and no more.
class InFlight {
 public:
  explicit InFlight(size_t steps) {
    for (size_t i = 0; i < steps; ++i) ends_.push_back(gpu::make_event());
  }

  // Call once a step is queued. Returns when there is room for the next.
  void end_step(const gpu::Stream& stream) {
    gpu::record(ends_[next_], stream);
    next_ = (next_ + 1) % ends_.size();
    gpu::wait_for(ends_[next_]);
  }

 private:
  std::vector<gpu::Event> ends_;
  size_t next_ = 0;
};

}  // namespace gapscope::scenario
