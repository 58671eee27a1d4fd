#include "analyzers/diagnose/hangs/standstill.h"

#include "analyzers/diagnose/hangs/verdict.h"
#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

using Verdict = Standstill::Verdict;

// Less than this with no GPU work is a hang only if it is a deadlock.
constexpr Ns kShortestHang = 2 * kSecond;
constexpr Ns kShortestInspected = kSecond;
// A shorter inspection is judged whole, since half of it would show too little.
constexpr Ns kLongLook = 8 * kSecond;

Ns last_event_of(const Trace& trace) {
  Ns last = -kForever;
  const auto reach = [&](const auto& events) { last = events.empty() ? last : std::max(last, events.back().end); };
  for (const Thread& thread : trace.threads) {
    reach(thread.os_calls);
    reach(thread.off_cpu);
    reach(thread.ranges);
  }
  return last;
}

// All the work of all devices, as one stretch.
Interval time_of_work(const Trace& trace) {
  constexpr ptrdiff_t kOverlapping = 1024;  // the last to end is among the last to start
  Interval worked = kNoTime;
  for (const Device& device : trace.devices) {
    if (!device.summaries.empty()) worked = hull(worked, hull(device.summaries.front(), device.summaries.back()));
    if (device.work.empty()) continue;
    worked = hull(worked, device.work.front());
    for (const GpuWork& work : std::span(device.work).last(std::min(kOverlapping, std::ssize(device.work))))
      worked = hull(worked, work);
  }
  return worked;
}

// The threads are judged by its later half, since the job may have done other things before it got stuck.
std::optional<Standstill> quiet_end_of(const Trace& trace) {
  if (trace.devices.empty()) return std::nullopt;
  const Interval worked = time_of_work(trace);
  const Interval quiet{worked.end, trace.end.value_or(last_event_of(trace))};
  const Ns longest_exit = std::clamp(worked.length(), kSecond, 10 * kSecond);
  const bool never_worked = trace.estimated && worked.length() < kMs;
  if (quiet.length() < (never_worked ? 0 : trace.cut_short ? kShortestInspected : longest_exit)) return std::nullopt;
  const bool is_brief_look = trace.estimated && quiet.length() < kLongLook;
  return Standstill{quiet, {is_brief_look ? quiet.start : middle_of(quiet), quiet.end}};
}

// The launching thread may be idle, as a server's first thread is, while others are in a cycle.
std::optional<Trail> any_cycle(const IndexedTrace& index, Trails& trails) {
  for (const ThreadId id : thread_ids(index.trace)) {
    if (std::ranges::none_of(index.trace[id].ties, &Tie::is_lock)) continue;
    if (Trail trail = trails.from(id); trail.cycle_start) return trail;
  }
  return std::nullopt;
}

// A rank that is missing from a collective explains those that wait in it.
size_t most_telling(const std::vector<Standstill::Launcher>& launchers) {
  const auto weight = [](const Standstill::Launcher& one) {
    return std::tuple(one.verdict == Verdict::kAtWork, !one.in_collective, one.verdict);
  };
  return std::ranges::max_element(launchers, {}, weight) - launchers.begin();
}

}  // namespace

ThreadId launching_thread(const IndexedTrace& index, const Device& device) {
  const auto last = std::find_if(device.work.rbegin(), device.work.rend(),
                                 [](const GpuWork& work) { return work.launcher != ThreadId::kNone; });
  if (last == device.work.rend()) return ThreadId::kNone;
  return index.names.runs_backward(last->launcher) ? index.names.process(index.trace[last->launcher].pid).main_thread
                                                   : last->launcher;
}

std::optional<Standstill> find_standstill(const IndexedTrace& index) {
  const Trace& trace = index.trace;
  std::optional<Standstill> found = quiet_end_of(trace);
  if (!found) return std::nullopt;
  Trails trails(index, found->window);
  auto& launchers = found->launchers;
  for (const Device& device : trace.devices) {
    if (const ThreadId thread = launching_thread(index, device); thread != ThreadId::kNone)
      launchers.push_back({&device, trails.from(thread)});
  }
  if (launchers.empty()) return std::nullopt;
  for (Standstill::Launcher& one : launchers) one.in_collective = is_in_collective(index, one);
  const bool awaited = std::ranges::any_of(launchers, &Standstill::Launcher::in_collective);
  for (Standstill::Launcher& one : launchers) one.verdict = verdict_on(index, trails, one, found->quiet, awaited);

  Standstill::Launcher& telling = launchers[found->telling = most_telling(launchers)];
  if (telling.verdict != Verdict::kHung && telling.verdict != Verdict::kAtWork) {
    if (auto cycle = any_cycle(index, trails)) telling = {telling.device, std::move(*cycle), Verdict::kHung};
  }
  found->verdict = telling.verdict;
  const bool long_enough =
      found->quiet.length() >= (trace.estimated ? kShortestInspected : kShortestHang) || telling.trail.cycle_start;
  if (found->is_hang() && !(trace.cut_short && long_enough)) found->verdict = Verdict::kUnclear;
  if (found->is_hang()) found->blame = blame_for_hang(index, *found);
  return found;
}

}  // namespace gapscope
