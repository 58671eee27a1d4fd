#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/model/trace.h"

namespace gapscope {

// The part of a trace that the user asked about.
struct Scope {
  Interval window = kAllTime;
  std::optional<std::string> range;  // only the time within annotations of this name
  std::optional<int64_t> device;
  bool hung = false;  // the span then runs on to the end of the recording, and work that does not end is idle time
};

// A hole in the union of a device's work, cut to the scope.
struct Gap : Interval {
  static constexpr uint32_t kNoWork = UINT32_MAX;

  uint32_t previous = 0;  // the work whose end opened the hole, as an index into Device::work
  uint32_t next = 0;      // the work that ends it, or kNoWork
};

inline const GpuWork* work_after(const Device& device, const Gap& gap) {
  return gap.next != Gap::kNoWork ? &device.work[gap.next] : nullptr;
}

// The gap as it is before the scope cuts it.
inline Interval whole_hole(const Trace& trace, const Device& device, const Gap& gap) {
  return {device.work[gap.previous].end, gap.next != Gap::kNoWork ? device.work[gap.next].start : *trace.end};
}

// The part of the span before the main loop is under way.
struct WarmUp {
  Ns end = -kForever;
  Ns span_ns = 0;
  Ns idle_ns = 0;
  Ns longest_gap_after = 0;

  bool holds(const Interval& gap) const { return gap.start < end; }
};

struct DeviceGaps {
  const Device* device = nullptr;
  std::vector<Interval> span;  // merged; in one piece unless ranges or summaries cut it
  Ns span_ns = 0;
  Ns idle_ns = 0;
  Ns longest_ns = 0;      // of its gaps
  std::vector<Gap> gaps;  // in order of time
  WarmUp warm_up;         // empty until the steps are known, and if there is none to speak of
  Ns skipped_ns = 0;      // a warm-up that was left out of the span

  Ns steady_span_ns() const { return span_ns - warm_up.span_ns; }
  Ns steady_idle_ns() const { return idle_ns - warm_up.idle_ns; }
};

// Throws UserError if the scope names a device, a range or a time that the trace does not have.
std::vector<DeviceGaps> find_gaps(const Trace& trace, const Scope& scope);

}  // namespace gapscope
