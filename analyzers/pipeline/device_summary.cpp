#include "analyzers/pipeline/device_summary.h"

#include "analyzers/blame/blame.h"
#include "analyzers/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

void describe_startup(const IndexedTrace& index, const Device& device, DeviceSummary& summary) {
  if (!index.trace.start) return;
  std::map<Cause, Ns> totals;
  for (const Slice& slice : blame_startup(index, device, *index.trace.start)) {
    summary.startup_ns += slice.length();
    if (!is_routine(slice.cause) && slice.confidence != Confidence::kLow) totals[slice.cause] += slice.length();
  }
  const auto [cause, time] = heaviest(totals);
  if (time * 2 > summary.startup_ns) summary.startup_cause = topic_of(cause).id;
}

}  // namespace

DeviceSummary summary_of(const IndexedTrace& index, const DeviceGaps& gaps, const Steps& steps) {
  const Device& device = *gaps.device;
  DeviceSummary summary{device.id, device.name};
  if (!gaps.span.empty()) {
    summary.start_ns = gaps.span.front().start;
    summary.end_ns = gaps.span.back().end;
  }
  summary.span_ns = gaps.span_ns;
  summary.idle_ns = gaps.idle_ns;
  summary.busy_ns = gaps.span_ns - gaps.idle_ns;
  summary.gap_count = std::ssize(gaps.gaps);
  summary.longest_gap_ns = gaps.longest_ns;
  for (const Summary& stretch : device.summaries) {
    summary.summarised_ns += stretch.length();
    summary.summarised_idle_ns += stretch.length() - std::clamp<Ns>(stretch.busy_ns, 0, stretch.length());
  }
  if (device.summaries.empty()) describe_startup(index, device, summary);
  if (!steps.starts.empty()) {
    summary.steps =
        StepSummary{steps.name, steps.from_ranges ? "range" : "gpu_work", std::ssize(steps.starts), steps.typical_ns};
  }
  return summary;
}

std::string verdict_of(const std::vector<DeviceSummary>& devices) {
  if (devices.empty()) return "no_gpu_data";
  const bool stalled = std::any_of(devices.begin(), devices.end(), [](const DeviceSummary& device) {
    return device.longest_gap_ns >= kUnhealthyGap || share_of(device.idle_ns, device.span_ns) >= kUnhealthyIdleShare;
  });
  return stalled ? "stalled" : "healthy";
}

}  // namespace gapscope
