#pragma once

#include <vector>

#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/report/report.h"
#include "collectors/ncu/kernel_profile.h"

namespace gapscope {

struct AnalysisOptions {
  Scope scope;
  bool skip_warm_up = false;
  Ns min_gap = kMs;              // of the gaps that are listed one by one
  size_t most_gaps = 10'000;     // the longest are kept
  std::vector<int64_t> stories;  // the numbers of the gaps to tell in full
  size_t longest_stories = 0;    // and this many of the longest, taking turns among the findings
  size_t overview_bins = 200;    // for each device
  size_t overview_work = 0;      // pieces of GPU work to keep for a timeline
  unsigned jobs = 1;
  std::vector<KernelProfile> kernel_profiles;
};

// The whole way from a trace to its report. Throws UserError if the options ask for what the trace does not have.
Report analyze(const Trace& trace, const AnalysisOptions& options);

}  // namespace gapscope
