#pragma once

#include <string>
#include <vector>

#include "analyzers/diagnose/gaps/gaps.h"

namespace gapscope {

constexpr size_t kFewestSteps = 3;

// The program's main loop, as far as the trace shows one.
struct Steps {
  std::string name;  // of the range or the kernel that marks a step
  bool from_ranges = false;
  std::vector<Ns> starts;  // on the host's side, sorted; empty if nothing repeats
  Ns typical_ns = 0;       // the median from one start to the next

  // How many steps have begun by `time`. It is quicker if that is about `near`.
  int64_t begun_by(Ns time, int64_t near = 0) const {
    return partition_point_near(starts.begin(), starts.end(), starts.begin() + near,
                                [&](Ns start) { return start <= time; }) -
           starts.begin();
  }
};

// From a repeating annotation, else from the repeating GPU work.
Steps find_steps(const Trace& trace, const DeviceGaps& device);

// When each step reaches the GPU, which may be long after the host began it.
std::vector<Ns> starts_on_gpu(const Trace& trace, const Device& device, const Steps& steps);

// When the host queued the work, or failing that when it started.
inline Ns launch_time(const Trace& trace, const GpuWork& work) {
  const CudaCall* launch = trace.launch_of(work);
  return launch != nullptr ? launch->start : work.start;
}

}  // namespace gapscope
