// The signs of a step. Each gives no starts if the trace lacks it.
#pragma once

#include "analyzers/diagnose/steps/steps.h"

namespace gapscope {

// What the ranges on the launching threads show.
struct RangeSteps {
  Steps named;  // by the program, as steps
  Steps optimizer;
  Steps function;  // of the program's own, where the trace has every Python call
  Steps loader;
  Steps other;
};
RangeSteps steps_from_ranges(const Trace& trace, const Names& names, const Device& device);

// Sampling the Python stack each millisecond misses short steps. So the samples are used only to learn which kernels a
// place in the code launches, and steps are counted by those kernels.
class FrameSteps {
 public:
  FrameSteps(const Trace& trace, const Names& names, const Device& device);

  Steps by_optimizer() const;
  Steps by_loop_line() const;
  Steps by_loader() const;

 private:
  // The last that the thread was seen at before a launch.
  struct Vote {
    StackId stack;
    uint32_t kernel;
  };
  struct Launch {
    Interval call;
    uint32_t kernel;
  };

  Steps runs_in(const std::vector<bool>& place, Steps steps) const;
  std::vector<bool> stacks_where(const auto& holds) const;

  const Trace& trace_;
  const Names& names_;
  const Thread* thread_ = nullptr;
  std::vector<Launch> launches_;
  std::vector<Vote> votes_;
  size_t kernel_count_ = 0;
};

// PyTorch runs backward passes on a thread of their own, and its optimizers launch kernels of one template.
Steps steps_from_optimizer_kernels(const Trace& trace, const Names& names, const Device& device);
Steps steps_from_backward_passes(const Trace& trace, const Names& names, const Device& device);

Steps steps_from_work(const Trace& trace, const Device& device);

// Whether most steps hold about as many launches, whatever their names. `places` are the steps' first launches, counted
// from the first of all.
bool are_even(const std::vector<int64_t>& places);

}  // namespace gapscope
