#include "analyzers/diagnose/steps/warm_up.h"

#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr Ns kShortestWarmUpGap = 10 * kMs;
constexpr size_t kLongestRun = 8;
constexpr size_t kRunsSampled = 1000;

// The first step that begins a run of steps at the usual pace. Single steps may differ widely in a steady loop.
std::optional<Ns> under_way_at(const std::vector<Ns>& starts, size_t second_step) {
  const size_t run = std::min(kLongestRun, starts.size() / 4);
  if (run == 0) return std::nullopt;
  std::vector<Ns> runs;
  std::vector<Ns> slowest;
  const auto slowest_in_run = [&](size_t first) {
    Ns longest = 0;
    for (size_t i = first; i < first + run; ++i) longest = std::max(longest, starts[i + 1] - starts[i]);
    return longest;
  };
  for (size_t i = 0; i + run < starts.size(); i += 1 + starts.size() / kRunsSampled) {
    runs.push_back(starts[i + run] - starts[i]);
    slowest.push_back(slowest_in_run(i));
  }
  const Ns usual = median(runs);
  const Ns usual_slowest = median(slowest);
  // The first step loads code. A longer slow beginning, such as a first epoch, is a phase of the program.
  for (size_t i = second_step; i <= std::max(run, starts.size() / 10); ++i) {
    // Work that is far quicker than the loop's is different work with the same name.
    if (starts[i + run] - starts[i] >= usual / 4 && slowest_in_run(i) / 2 <= usual_slowest) return starts[i];
  }
  return std::nullopt;
}

// Stalls that come back later are the loop's own cost, however much more often they come at first.
bool stalls_come_back(const DeviceGaps& device, const Interval& early) {
  Ns longest = 0;
  for (const Gap& gap : overlapping(device.gaps, early)) longest = std::max(longest, gap.length());
  const auto is_alike = [&](const Gap& gap) { return gap.length() * 2 >= longest; };
  return std::ranges::count_if(overlapping(device.gaps, {early.end, kForever}), is_alike) >= 2;
}

}  // namespace

WarmUp find_warm_up(const Trace& trace, const DeviceGaps& device, const Steps& steps) {
  if (device.longest_ns < kShortestWarmUpGap) return {};
  std::vector<Ns> starts = starts_on_gpu(trace, *device.device, steps);
  std::erase_if(starts, [&](Ns start) { return start >= device.span.back().end; });
  const size_t second_step = steps.marks_ends() ? 0 : 1;
  auto end = under_way_at(starts, second_step);
  if (!end) return {};
  if (*end > starts[second_step] && stalls_come_back(device, {starts[second_step], *end})) end = starts[second_step];
  // A step may begin while other work runs, but never in a gap.
  WarmUp warm_up{*end, covered(device.span, {-kForever, *end})};
  Ns longest = 0;
  Ns before_steps = 0;
  for (const Gap& gap : device.gaps) {
    if (!warm_up.holds(gap)) {
      warm_up.longest_gap_after = std::max(warm_up.longest_gap_after, gap.length());
      continue;
    }
    warm_up.idle_ns += gap.length();
    longest = std::max(longest, gap.length());
    before_steps += gap.start < starts.front() ? gap.length() : 0;
  }
  // A stall that recurs may happen to strike in the first steps too.
  const bool stands_apart = before_steps * 2 >= warm_up.idle_ns || warm_up.idle_ns / 2 > warm_up.longest_gap_after;
  const bool matters = longest >= kShortestWarmUpGap && warm_up.idle_ns * 10 >= device.idle_ns;
  // A few quick repeats at the very end are not what the program is for.
  const bool loop_follows = device.span_ns - warm_up.span_ns >= std::min(kSecond, device.span_ns / 10);
  return stands_apart && matters && loop_follows ? warm_up : WarmUp{};
}

}  // namespace gapscope
