// Where a device's time goes, kernel by kernel.
#pragma once

#include "analyzers/gaps/gaps.h"
#include "collectors/ncu/kernel_profile.h"

namespace gapscope {

// The time within a span that intervals cover, when they come in order of their starts and may overlap.
class Coverage {
 public:
  void add(const Interval& interval, const std::vector<Interval>& span) {
    if (interval.end <= reached_) return;
    total_ += covered(span, {std::max(interval.start, reached_), interval.end});
    reached_ = interval.end;
  }

  Ns total() const { return total_; }

 private:
  Ns reached_ = -kForever;
  Ns total_ = 0;
};

struct KernelTime {
  StringId name{};
  Ns time = 0;  // with at least one launch of it running
  int64_t launches = 0;
  double threads = 0;  // over all launches; 0 if not known
};

// Those that ran within the span, the longest first.
std::vector<KernelTime> kernel_times(const Trace& trace, const DeviceGaps& device);

// "gemm" for "void blas::gemm<float>(int)": traces and ncu spell the rest differently.
std::string bare_kernel_name(std::string_view name);

// The first profile of the kernel, or none.
const KernelProfile* profile_of(const std::vector<KernelProfile>& profiles, std::string_view kernel);

// Throws UserError if there are profiles, and none is of a kernel of this trace.
void require_profiled_kernel(const Trace& trace, const std::vector<KernelProfile>& profiles);

}  // namespace gapscope
