#pragma once

#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/diagnose/names/names.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Something that the host does now and then.
struct HostActivity {
  std::string what;  // completes "while ..."
  std::optional<Actor> actor;
  std::vector<Interval> episodes;  // merged
  Ns time = 0;                     // within the span
};

// File I/O, memory management, computing on threads that launch nothing, and high readings of the trace's counters.
// Only those that come and go within the span; the longest first, and few enough to try each.
std::vector<HostActivity> host_activities(const Trace& trace, const Names& names, const DeviceGaps& device);

}  // namespace gapscope
