#include "analyzers/diagnose/gaps/gaps.h"

#include <fmt/format.h>

#include <set>

#include "collectors/support/error.h"
#include "collectors/support/large_arrays.h"

namespace gapscope {
namespace {

std::vector<Interval> time_in_ranges(const Trace& trace, const std::string& name) {
  std::vector<Interval> matches;
  std::set<std::string_view> others;
  for (const Thread& thread : trace.threads) {
    for (const Range& range : thread.ranges) {
      if (trace[range.name] == name) {
        matches.push_back(range);
      } else if (range.kind == RangeKind::kAnnotation && others.size() < 8) {
        others.insert(trace[range.name]);
      }
    }
  }
  if (matches.empty()) {
    throw UserError(fmt::format(
        "the trace has no range named '{}'; {}", name,
        others.empty() ? "it has no NVTX ranges at all" : fmt::format("it has '{}'", fmt::join(others, "', '"))));
  }
  return merged(std::move(matches));
}

Interval whole_span(const Device& device) {
  if (device.work.empty()) return {};
  Interval span = device.work.front();
  for (const GpuWork& work : device.work) span.end = std::max(span.end, work.end);
  return span;
}

DeviceGaps gaps_of(const Device& device, const std::vector<Interval>& wanted, const Interval& window, Ns least_end,
                   bool ends_idle) {
  DeviceGaps result{&device};
  Interval whole = whole_span(device);
  if (!device.work.empty()) whole.end = std::max(whole.end, least_end);
  const Interval bounds = intersect(whole, window);
  for (const Interval& piece : overlapping(wanted, bounds)) result.span.push_back(intersect(piece, bounds));
  result.span = subtract(result.span, merged({device.summaries.begin(), device.summaries.end()}));
  for (const Interval& piece : result.span) result.span_ns += piece.length();

  reserve_large(result.gaps, device.work.size());
  uint32_t latest = 0;
  const auto add_hole = [&](Ns end, uint32_t next) {
    const Interval hole{device.work[latest].end, end};
    if (hole.empty()) return;
    for (const Interval& piece : overlapping(result.span, hole)) {
      const Interval gap = intersect(piece, hole);
      result.gaps.push_back({gap, latest, next});
      result.idle_ns += gap.length();
      result.longest_ns = std::max(result.longest_ns, gap.length());
    }
  };
  for (uint32_t next = 1; next < device.work.size(); ++next) {
    add_hole(device.work[next].start, next);
    if (device.work[next].end >= device.work[latest].end) latest = next;
  }
  if (!device.work.empty() && ends_idle) add_hole(least_end, Gap::kNoWork);
  return result;
}

}  // namespace

std::vector<DeviceGaps> find_gaps(const Trace& trace, const Scope& scope) {
  const auto wanted = scope.range ? time_in_ranges(trace, *scope.range) : std::vector{kAllTime};
  const Ns least_end = scope.hung || trace.estimated ? trace.end.value_or(-kForever) : -kForever;
  std::vector<DeviceGaps> devices;
  std::vector<int64_t> ids;
  for (const Device& device : trace.devices) {
    if (device.absent && least_end == -kForever) continue;
    ids.push_back(device.id);
    if (!scope.device || *scope.device == device.id)
      devices.push_back(gaps_of(device, wanted, scope.window, least_end, scope.hung || !device.unended));
  }
  if (ids.empty()) return devices;
  if (devices.empty()) {
    throw UserError(
        fmt::format("the trace has no work on device {}; its devices are {}", *scope.device, fmt::join(ids, ", ")));
  }
  const bool narrowed = scope.range || scope.window != kAllTime;
  if (narrowed && std::all_of(devices.begin(), devices.end(), [](const auto& device) { return device.span_ns == 0; })) {
    const Interval span = whole_span(*devices.front().device);
    throw UserError(fmt::format("the part that you selected has no GPU work, which runs from {:.3f}s to {:.3f}s",
                                static_cast<double>(span.start) / kSecond, static_cast<double>(span.end) / kSecond));
  }
  return devices;
}

}  // namespace gapscope
