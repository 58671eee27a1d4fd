#include "collectors/recording/scheduling.h"

#include <optional>
#include <span>

namespace gapscope::recording {
namespace {

constexpr Ns kShortestQueueing = 200 * kUs;  // less cannot be placed, and may be the sum of many
constexpr Ns kShortestQuiet = 3 * kMs;       // less may be the counters' lag
constexpr Ns kSlowestFault = 50 * kUs;       // further apart, faults are not what a thread is busy with
constexpr Ns kCounterTick = 10 * kMs;        // the unit of user and system time in /proc
constexpr int64_t kFewestFaults = 64;        // in one step of the counters

// The moments at which the thread is known to have been running.
std::vector<Ns> signs_of_life(const Thread& thread) {
  std::vector<Ns> times;
  const auto add = [&](const auto& events) {
    for (const Interval& event : events) times.insert(times.end(), {event.start, event.end});
  };
  add(thread.cuda_calls);
  add(thread.os_calls);
  add(thread.ranges);
  std::ranges::sort(times);
  return times;
}

// The kernel adds a wait for a CPU as it ends, so it ended between the last two readings. It must also fit between
// two signs of life, which often places it exactly.
std::optional<Interval> place_queueing(const CounterStep& step, const std::vector<Ns>& alive) {
  Interval longest;
  auto next = std::ranges::upper_bound(alive, step.seen_unmoved);
  for (Ns last = next == alive.begin() ? -kForever : next[-1]; last < step.end; last = *next++) {
    const Interval silence{last, next == alive.end() ? step.end : std::min(*next, step.end)};
    if (silence.length() > longest.length()) longest = silence;
    if (next == alive.end()) break;
  }
  if (longest.length() < step.queued / 2) return std::nullopt;
  return Interval{std::max(longest.start, longest.end - step.queued), longest.end};
}

// Time in which the thread neither ran nor waited for a CPU, if it is surely one stretch.
std::optional<Interval> place_quiet(const CounterStep& step, const std::vector<Ns>& alive) {
  const Ns quiet = step.length() - step.ran - step.queued;
  if (quiet < kShortestQuiet) return std::nullopt;
  Interval stretch{step.start, step.start + quiet};
  const Ns middle = stretch.start + quiet / 2;
  const auto next = std::ranges::upper_bound(alive, middle);
  if (next != alive.begin()) stretch.start = next[-1] > stretch.start - kShortestQuiet / 2 ? next[-1] : stretch.start;
  if (next != alive.end()) stretch.end = std::min(stretch.end, *next);
  return stretch.length() >= quiet / 2 ? std::optional(stretch) : std::nullopt;
}

struct Vote {
  Ns time = 0;
  int64_t for_kernel = 0;
};

template <typename Moment>
std::span<const Moment> within(const std::vector<Moment>& moments, const Interval& stretch) {
  return {std::ranges::lower_bound(moments, stretch.start, {}, &Moment::time),
          std::ranges::lower_bound(moments, stretch.end, {}, &Moment::time)};
}

// Those stretches of quick faults in which the kernel, and not the program's own code, had most of the time.
// `kernel_lead` is not negative for such a stretch. It knows the time only in units of `grain`, so short stretches
// are judged all together. Faults inside a call or a collection belong to that.
std::vector<Interval> in_the_kernel(const Thread& thread, std::vector<Interval> stretches, Ns grain,
                                    const auto& kernel_lead) {
  const auto is_short = [&](const Interval& stretch) { return stretch.length() < 4 * grain; };
  double lead_of_short = 0;
  for (const Interval& stretch : stretches) lead_of_short += is_short(stretch) ? kernel_lead(stretch) : 0;
  std::erase_if(stretches, [&](const Interval& stretch) {
    return (is_short(stretch) ? lead_of_short : kernel_lead(stretch)) < 0;
  });
  std::vector<Interval> otherwise(thread.pauses.begin(), thread.pauses.end());
  for (const Interval& stretch : stretches) {
    std::ranges::copy(overlapping(thread.cuda_calls, stretch), std::back_inserter(otherwise));
    std::ranges::copy(overlapping(thread.os_calls, stretch), std::back_inserter(otherwise));
    std::ranges::copy(overlapping(thread.off_cpu, stretch), std::back_inserter(otherwise));
  }
  return subtract(stretches, merged(std::move(otherwise)));
}

}  // namespace

std::vector<OffCpu> off_cpu_from_counters(const Thread& thread, const std::vector<CounterStep>& steps,
                                          const std::vector<Interval>& waits, const std::vector<Interval>& throttled) {
  const std::vector<Ns> alive = signs_of_life(thread);
  std::vector<Interval> queued;
  std::vector<Interval> quiet;
  for (const CounterStep& step : steps) {
    if (const auto placed = step.queued >= kShortestQueueing ? place_queueing(step, alive) : std::nullopt) {
      queued.push_back(*placed);
    }
    if (const auto placed = place_quiet(step, alive)) quiet.push_back(*placed);
  }
  const std::vector<Interval> waiting = merged(waits);
  quiet = merged(std::move(quiet));
  const std::vector<Interval> unexplained = subtract(quiet, waiting);
  std::ranges::copy(subtract(unexplained, subtract(unexplained, throttled)), std::back_inserter(queued));
  queued = merged(std::move(queued));
  std::ranges::copy(waiting, std::back_inserter(quiet));

  std::vector<OffCpu> off_cpu;
  off_cpu.reserve(queued.size() + quiet.size());
  for (const Interval& stretch : queued) off_cpu.push_back({stretch, -1, -1, OffCpuReason::kPreempted});
  for (const Interval& stretch : subtract(merged(std::move(quiet)), queued)) {
    off_cpu.push_back({stretch, -1, -1, OffCpuReason::kBlocked});
  }
  std::ranges::sort(off_cpu, {}, &OffCpu::start);
  return off_cpu;
}

std::vector<Interval> faulting_from_counters(const Thread& thread, const std::vector<CounterStep>& steps) {
  std::vector<Interval> stretches;
  std::vector<Vote> votes;
  for (const CounterStep& step : steps) {
    if (step.faults < kFewestFaults || step.ran / step.faults > kSlowestFault) continue;
    stretches.push_back({step.ran > step.length() / 2 ? step.start : step.end - step.ran, step.end});
    votes.push_back({step.end - 1, step.system_ticks - step.user_ticks});
  }
  std::ranges::sort(votes, {}, &Vote::time);
  return in_the_kernel(thread, merged(std::move(stretches)), kCounterTick, [&](const Interval& stretch) {
    int64_t lead = 0;
    for (const Vote& vote : within(votes, stretch)) lead += vote.for_kernel;
    return static_cast<double>(lead);
  });
}

// Samples are taken only in user mode: where most are missing, the kernel had the time.
std::vector<Interval> faulting_from_samples(const Thread& thread, std::vector<Interval> quick_faults,
                                            Ns sample_period) {
  if (sample_period == 0) return {};
  return in_the_kernel(thread, merged(std::move(quick_faults)), sample_period, [&](const Interval& stretch) {
    const double expected = static_cast<double>(stretch.length()) / static_cast<double>(sample_period);
    return expected - 2 * static_cast<double>(within(thread.samples, stretch).size());
  });
}

}  // namespace gapscope::recording
