#pragma once

#include <vector>

#include "probes/machine/gpu/resources.h"
#include "probes/machine/timing.h"
#include "scenarios/harness/scenario.h"

namespace gapscope::scenario {

// Times copies on the GPU's own clock, and keeps apart those made while the host wrote to disk.
class CopyTimer {
 public:
  void before_copy(const gpu::Stream& stream) const { gpu::record(start_, stream); }
  void after_copy(const gpu::Stream& stream) const { gpu::record(end_, stream); }

  // Call once the copy has finished.
  void note(bool while_writing) {
    float ms = 0;
    gpu::check(cudaEventElapsedTime(&ms, start_.get(), end_.get()));
    (while_writing ? writing_us_ : quiet_us_).push_back(ms * 1e3);
  }

  void add_to(Figures& figures) const {
    const double quiet = machine::spread_of(quiet_us_).median;
    const double writing = machine::spread_of(writing_us_).median;
    figures.push_back({"upload_us", "median upload, writer asleep", quiet, "µs"});
    figures.push_back(
        {"uploads_timed_writing", "uploads timed while it wrote", static_cast<double>(writing_us_.size())});
    if (!writing_us_.empty()) figures.push_back({"upload_writing_us", "median upload while it wrote", writing, "µs"});
  }

 private:
  gpu::Event start_ = gpu::make_event(cudaEventDefault);
  gpu::Event end_ = gpu::make_event(cudaEventDefault);
  std::vector<double> quiet_us_;
  std::vector<double> writing_us_;
};

}  // namespace gapscope::scenario
