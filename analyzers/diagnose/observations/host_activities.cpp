#include "analyzers/diagnose/observations/host_activities.h"

#include <fmt/core.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/phrases.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kMostActivities = 16;
constexpr size_t kFewestEpisodes = 3;
// Calls this close together are one episode, and a shorter episode holds too little GPU work to judge.
constexpr Ns kEpisodeGrain = kMs;

template <typename Event, typename Wanted>
std::vector<Interval> episodes_in(const std::vector<Event>& events, Wanted wanted) {
  std::vector<Interval> episodes;
  for (const Event& event : events) {
    if (!wanted(event)) continue;
    if (episodes.empty() || event.start - episodes.back().end > kEpisodeGrain) episodes.push_back(event);
    episodes.back().end = std::max(episodes.back().end, event.end);
  }
  std::erase_if(episodes, [](const Interval& episode) { return episode.length() < kEpisodeGrain; });
  return episodes;
}

bool is_file_io(const Trace& trace, const Names& names, const OsCall& call) {
  // With no path, a long read is more likely a wait for a pipe.
  const bool on_file = trace[call.path].starts_with('/');
  if (names[call] == Syscall::kWrite) return on_file || call.path == StringId::kEmpty;
  return names[call] == Syscall::kFile || (names[call] == Syscall::kRead && on_file);
}

std::vector<Interval> computing_of(const Thread& thread) {
  if (!thread.cuda_calls.empty() || thread.scheduling_known.empty()) return {};
  const std::vector<Interval> off(thread.off_cpu.begin(), thread.off_cpu.end());
  const std::vector<Interval> in_calls(thread.os_calls.begin(), thread.os_calls.end());
  const auto running = subtract(subtract({thread.scheduling_known}, merged(off)), merged(in_calls));
  return episodes_in(running, [](const Interval& stretch) { return stretch.length() >= kBrief; });
}

// Those at twice the quiet level, and over halfway from there to the peak.
std::vector<Interval> high_readings(const Counter& counter) {
  std::vector<double> values;
  for (const Counter::Reading& reading : counter.readings) values.push_back(reading.value);
  const double low = quantile_in_place(values, 0.1);
  const double threshold = std::max(2 * low, (low + quantile_in_place(values, 0.99)) / 2);
  return episodes_in(counter.readings, [&](const Counter::Reading& reading) { return reading.value > threshold; });
}

}  // namespace

std::vector<HostActivity> host_activities(const Trace& trace, const Names& names, const DeviceGaps& device) {
  std::vector<HostActivity> activities;
  const auto add = [&](HostActivity activity) {
    std::erase_if(activity.episodes, [&](const Interval& episode) { return covered(device.span, episode) == 0; });
    for (const Interval& episode : activity.episodes) activity.time += covered(device.span, episode);
    const bool comes_and_goes = activity.episodes.size() >= kFewestEpisodes && activity.time < device.span_ns / 5 * 4;
    if (comes_and_goes) activities.push_back(std::move(activity));
  };
  for (const ThreadId id : thread_ids(trace)) {
    if (names[id] != Role::kProgram) continue;
    const Thread& thread = trace[id];
    const Actor actor = actor_of(trace, id);
    const std::string who = thread_text(actor);
    add({who + " does file I/O", actor,
         episodes_in(thread.os_calls, [&](const OsCall& call) { return is_file_io(trace, names, call); })});
    add({who + " maps or unmaps memory", actor,
         episodes_in(thread.os_calls, [&](const OsCall& call) { return names[call] == Syscall::kMemory; })});
    add({who + " computes", actor, computing_of(thread)});
  }
  for (const Counter& counter : trace.counters) {
    add({fmt::format("the counter for {} is high", counter.name), std::nullopt, high_readings(counter)});
  }
  std::stable_sort(activities.begin(), activities.end(), [](const auto& a, const auto& b) { return a.time > b.time; });
  activities.resize(std::min(activities.size(), kMostActivities));
  return activities;
}

}  // namespace gapscope
