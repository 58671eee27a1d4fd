#include "analyzers/diagnose/pipeline/story.h"

#include <fmt/core.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kMostBystanders = 6;
constexpr size_t kMostActivities = 40;

std::string work_text(const Trace& trace, const GpuWork& work) {
  const std::string& name = trace[work.name];
  if (work.kind == WorkKind::kKernel) return "kernel " + name;
  return work.size > 0 ? fmt::format("{} ({})", name, bytes_text(static_cast<double>(work.size))) : name;
}

template <typename Item>
void keep_longest_in_order(std::vector<Item>& items, size_t most) {
  if (items.size() <= most) return;
  std::stable_sort(items.begin(), items.end(),
                   [](const Item& a, const Item& b) { return a.end_ns - a.start_ns > b.end_ns - b.start_ns; });
  items.resize(most);
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.start_ns < b.start_ns; });
}

// Calls keep their whole length, so that one can see when they began.
std::vector<GapStory::Activity> activities_of(const IndexedTrace& index, ThreadId id, Interval window) {
  const Trace& trace = index.trace;
  const Thread& thread = trace[id];
  if (const WaitEdge* birth = thread.birth()) window.start = std::clamp(birth->end, window.start, window.end);
  std::vector<GapStory::Activity> activities;
  const auto add = [&](const Interval& when, const char* state, const std::string& label) {
    if (!activities.empty() && activities.back().end_ns >= when.end) return;
    activities.push_back(
        {activities.empty() ? when.start : std::max(when.start, activities.back().end_ns), when.end, state, label});
  };
  const auto paused = [&](const Pause& pause, const Interval&) { add(pause, "pause", pause_text(trace, pause)); };
  const auto runs = [&](const Interval& part) {
    // A built-in function says more than the function that calls it.
    const std::string function =
        index.ranges.has(id, RangeKind::kPythonCall) ? "" : actor_of(index, {id}, part).function;
    add(part, mostly_within(part, thread.scheduling_known) ? "running" : "untraced",
        function.empty() ? trace[range_around(thread, part)] : function);
  };
  const auto outside_calls = [&](const Interval& rest) {
    partition(
        thread.off_cpu, rest, [&](const OffCpu&, const Interval& part) { add(part, "off_cpu", ""); }, runs);
  };
  const auto outside_cuda = [&](const Interval& rest) {
    const auto called = [&](const OsCall& call, const Interval&) {
      add(call, "libc",
          call.path == StringId::kEmpty ? trace[call.name] : trace[call.name] + " on " + trace[call.path]);
    };
    partition(thread.os_calls, rest, called, outside_calls);
  };
  partition(index.pauses.of_thread(id), window, paused, [&](const Interval& rest) {
    partition(
        thread.cuda_calls, rest, [&](const CudaCall& call, const Interval&) { add(call, "cuda", trace[call.name]); },
        outside_cuda);
  });
  keep_longest_in_order(activities, kMostActivities);
  return activities;
}

// How much a thread did in the gap, beyond waiting.
Ns effort_of(const IndexedTrace& index, const Thread& thread, const Interval& gap) {
  Ns effort = time_on_cpu(thread, gap) + covered(thread.cuda_calls, gap);
  for (const OsCall& call : overlapping(thread.os_calls, gap)) {
    const Syscall kind = index.names[call];
    const bool stopped_with_gap = waits_for_thread(kind) && std::abs(call.end - gap.end) < kWakeLatency;
    if (kind == Syscall::kFile || kind == Syscall::kWrite || stopped_with_gap) effort += overlap(call, gap);
  }
  return effort;
}

void add_rows(const IndexedTrace& index, const Interval& gap, const Chain& chain, GapStory& story) {
  const Ns margin = std::min(gap.length() / 10, 2 * kMs);
  const auto add = [&](ThreadId id, const char* role) {
    story.threads.push_back(
        {actor_of(index.trace, id), role, activities_of(index, id, {gap.start - margin, gap.end + margin})});
  };
  const auto hops = chain.hops();
  for (size_t i = 0; i < hops.size(); ++i)
    add(hops[i].thread, i == 0 ? "launcher" : i + 1 < hops.size() ? "link" : "culprit");
  std::vector<std::pair<Ns, ThreadId>> others;
  for (const ThreadId id : index.active.during({gap.start, gap.end + kWakeLatency})) {
    const Ns effort =
        index.names[id] == Role::kProgram && !chain.contains(id) ? effort_of(index, index.trace[id], gap) : 0;
    if (effort * 20 >= gap.length() && effort > 0) others.emplace_back(-effort, id);
  }
  std::sort(others.begin(), others.end());
  // The other threads of a process that delivers the input may well have a part in that.
  const auto pid_of = [&](ThreadId id) { return index.trace[id].pid; };
  for (size_t i = 0; i < std::min(others.size(), kMostBystanders); ++i) {
    const int64_t pid = pid_of(others[i].second);
    const bool produces = !hops.empty() && pid == pid_of(hops.back().thread) && pid != pid_of(hops.front().thread);
    add(others[i].second, produces ? "producer" : "bystander");
  }
  story.threads_left_out = std::ssize(index.trace.threads) - std::ssize(story.threads);
}

}  // namespace

GapStory tell_story(const IndexedTrace& index, const Device& device, const Gap& gap, const std::vector<GapPart>& parts,
                    const CausesByKey& causes) {
  const Trace& trace = index.trace;
  const GpuWork* next = work_after(device, gap);
  GapStory story{.work_before = work_text(trace, device.work[gap.previous]),
                 .work_after = next != nullptr ? work_text(trace, *next) : ""};
  if (const CudaCall* launch = next != nullptr ? trace.launch_of(*next) : nullptr) {
    story.launch_call = trace[launch->name];
    story.launched_ns = launch->start;
  }
  for (const GapPart& part : parts) {
    story.parts.push_back({part.start, part.end, std::string(id_of(causes.at(part.key))), chain_of(index, part)});
  }

  const Slice& main = *std::ranges::max_element(parts, {}, &Slice::length);
  Chain chain = Chain().then({next != nullptr ? next->launcher : ThreadId::kNone});
  for (const Hop& hop : main.chain.hops()) {
    if (!chain.contains(hop.thread)) chain = chain.then(hop);
  }
  add_rows(index, gap, chain, story);
  return story;
}

}  // namespace gapscope
