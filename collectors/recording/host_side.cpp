#include "collectors/recording/host_side.h"

#include <utility>

namespace gapscope::recording {
namespace {

constexpr Ns kBreakBetweenRuns = 50 * kUs;  // less may be the time that writing the last record took

constexpr Ns kWakeAndLook = 3 * kMs / 2;  // between two waits, as they are seen from outside

Ns at_most(uint64_t value, Ns limit) { return static_cast<Ns>(std::min(value, static_cast<uint64_t>(limit))); }

// From its first event to its last. Outside that, a thread with no record of being off the CPU is not on it either.
Interval life_of(const Thread& thread) {
  Interval life = kNoTime;
  const auto add = [&](const auto& events) {
    if (!events.empty()) life = hull(life, {events.front().start, events.back().end});
  };
  add(thread.cuda_calls);
  add(thread.os_calls);
  add(thread.off_cpu);
  return thread.samples.empty() ? life : hull(life, {thread.samples.front().time, thread.samples.back().time});
}

std::vector<Interval> outside_calls(const Thread& thread, const std::vector<Interval>& stretches) {
  std::vector<Interval> calls;
  for (const Interval& stretch : stretches) {
    std::ranges::copy(overlapping(thread.os_calls, stretch), std::back_inserter(calls));
    std::ranges::copy(overlapping(thread.cuda_calls, stretch), std::back_inserter(calls));
  }
  return subtract(stretches, merged(std::move(calls)));
}

// Python waits for the GIL in 5 ms pieces, of which only the last has a waker.
void add_gil_wait(Thread& thread, const Interval& call, ThreadId waker, Ns longest_break = kBreakBetweenRuns) {
  if (!thread.pauses.empty()) {
    Pause& last = thread.pauses.back();
    const bool goes_on = last.kind == PauseKind::kGilWait && last.actor == ThreadId::kNone &&
                         call.start >= last.start && call.start - last.end < longest_break;
    if (goes_on) {
      last.end = call.end;
      last.actor = waker;
      return;
    }
  }
  thread.pauses.push_back({call, PauseKind::kGilWait, {}, waker});
}

// A thread that waits for the GIL while its holder collects is held by the collection.
void split_gil_wait(Pause wait, const std::vector<Pause>& collections, std::vector<Pause>& pieces) {
  for (const Pause& collection : overlapping(collections, wait)) {
    const Interval shared = intersect(collection, wait);
    if (shared.empty()) continue;
    if (wait.start < shared.start) pieces.push_back({{wait.start, shared.start}, wait.kind, {}, wait.actor});
    pieces.push_back({shared, collection.kind, collection.name, collection.actor});
    wait.start = shared.end;
  }
  if (!wait.empty()) pieces.push_back(wait);
}

// Stopping a thread for its stack makes it begin its call again. The longer it has been still, the later that is seen.
bool is_begun_again(const SeenCall& first, const SeenCall& next, const std::set<Ns>& stops) {
  const Ns slack = std::clamp(first.length() / 4, 2 * kMs, 100 * kMs);
  const auto stop = stops.lower_bound(std::max(first.start, next.start - slack));
  return first.name == next.name && first.object == next.object && stop != stops.end() && *stop <= next.start;
}

}  // namespace

void HostSide::add(const rec::LibcCall& call, Interval time, StackId stack) {
  using Nature = rec::LibcCall::Nature;
  using Ending = rec::LibcCall::Ending;
  OsCall event{time, builder_.intern(call.name), stack, builder_.intern(call.path)};
  const ThreadId waker = call.waker != 0
                             ? builder_.thread_id(call.waker_pid != 0 ? call.waker_pid : call.pid, call.waker)
                             : ThreadId::kNone;
  Extras& extras = extras_of(call);
  Thread& thread = builder_.thread(call.pid, call.tid);

  // A run that is mostly the program's own code counts only for the time in its calls.
  const Ns between = at_most(call.between, time.length());
  if (between > time.length() / 2) event.start += between;
  const bool run = between > 0;
  if (!run && call.nature != Nature::kWorks) extras.waits.push_back(time);
  if (!run && call.nature == Nature::kWaitsForGil) add_gil_wait(thread, event, waker);
  if (waker != ThreadId::kNone || call.ending == Ending::kTimedOut) {
    thread.edges.push_back({event,
                            call.ending == Ending::kUnlocked ? WaitEdge::Kind::kUnlocked : WaitEdge::Kind::kWoken,
                            waker, call.object});
  }

  // Stacks of short calls are rationed. In a loop over one file, the last one stands for those that follow.
  if (stack == StackId::kNone && !call.path.empty() && !thread.os_calls.empty()) {
    const OsCall& last = thread.os_calls.back();
    if (last.name == event.name && last.path == event.path && event.start - last.end < kMs) event.stack = last.stack;
  }
  if (std::exchange(extras.ends_in_run, run) && run) {
    OsCall& last = thread.os_calls.back();
    if (last.name == event.name && last.path == event.path && event.start >= last.end &&
        event.start - last.end < kBreakBetweenRuns) {
      last.end = event.end;
      if (last.stack == StackId::kNone) last.stack = stack;
      return;
    }
  }
  thread.os_calls.push_back(event);
}

void HostSide::add(const rec::Hold& hold, Interval time) {
  using Why = rec::Hold::Why;
  const auto pause = [&](PauseKind kind) { return Pause{time, kind, builder_.intern(hold.detail)}; };
  const auto on_thread = [&](PauseKind kind) { builder_.thread(hold.pid, hold.tid).pauses.push_back(pause(kind)); };
  const auto collection = [&] {
    Pause made = pause(PauseKind::kCollection);
    made.actor = builder_.thread_id(hold.pid, hold.tid);
    return made;
  };
  switch (hold.why) {
    case Why::kGilCollection:
      gil_collections_[hold.pid].push_back(collection());
      return on_thread(PauseKind::kCollection);
    case Why::kWorldCollection: {
      const Pause made = collection();
      return builder_.process(hold.pid).pauses.push_back(made);
    }
    case Why::kStopped: return builder_.process(hold.pid).pauses.push_back(pause(PauseKind::kStopped));
    case Why::kThrottled: {
      const Pause made = pause(PauseKind::kThrottled);
      return (hold.pid == 0 ? everywhere_ : builder_.process(hold.pid).pauses).push_back(made);
    }
    case Why::kDiskFaults: return extras_of(hold).disk_faults.push_back(time);
    case Why::kModuleLoad: return on_thread(PauseKind::kModuleLoad);
    case Why::kJitCompile: return on_thread(PauseKind::kJitCompile);
    case Why::kProfiler: return on_thread(PauseKind::kProfiler);
  }
}

void HostSide::add(const rec::Usage& usage, Interval time) {
  constexpr Ns kMostCounted = Ns{1} << 32;  // so that a damaged file cannot overflow their sums
  extras_of(usage).steps.push_back({time, time.end - at_most(usage.unseen, time.length()), at_most(usage.ran, kForever),
                                    at_most(usage.queued, kForever), at_most(usage.faults, kMostCounted),
                                    at_most(usage.user_ticks, kMostCounted),
                                    at_most(usage.system_ticks, kMostCounted)});
}

void HostSide::add(const rec::Watch& watch, Interval time) {
  if (watch.what == rec::Watch::What::kLibc) libc_since_.try_emplace(watch.pid, time.start);
  if (watch.what == rec::Watch::What::kCounters) {
    auto& since = extras_of(watch).counted_since;
    since = since.value_or(time.start);
  }
}

// Several probes read names, and their records arrive in any order.
void HostSide::add(const rec::ThreadName& name, Interval time) {
  Extras& extras = extras_of(name);
  if (std::pair{name.by_python, time.start} < extras.named) return;
  extras.named = {name.by_python, time.start};
  builder_.thread(name.pid, name.tid).name = builder_.intern(name.name);
}

void HostSide::add(const rec::Birth& birth, Interval time) {
  if (birth.creator == 0 || birth.creator == birth.tid) return;
  const ThreadId creator = builder_.thread_id(birth.pid, birth.creator);
  auto& known = extras_of(birth).birth;
  if (!known || time.start < known->end) known = {{-kForever, time.start}, WaitEdge::Kind::kStarted, creator};
}

void HostSide::add(const rec::Blocked& blocked, Interval time) {
  const SeenCall call{
      {time, builder_.intern(blocked.name), {}, builder_.intern(blocked.path)}, blocked.open, blocked.object};
  SeenCall& known = extras_of(blocked).seen_calls.try_emplace(time.start, call).first->second;
  if (!blocked.open) known = call;
}

void HostSide::add(const rec::Awaits& awaits, Interval time) {
  static_assert(static_cast<int>(Tie::Kind::kCaller) == static_cast<int>(rec::Awaits::Whom::kCaller));
  const ThreadId other =
      awaits.other_pid != 0
          ? builder_.thread_id(awaits.other_pid, awaits.other_tid != 0 ? awaits.other_tid : awaits.other_pid)
          : ThreadId::kNone;
  const auto kind = static_cast<Tie::Kind>(awaits.whom);
  const bool names_nobody =
      kind == Tie::Kind::kNoHolder || kind == Tie::Kind::kForkedHolder || kind == Tie::Kind::kCaller;
  if (kind <= Tie::Kind::kCaller && names_nobody == (other == ThreadId::kNone))
    builder_.thread(awaits.pid, awaits.tid).ties.push_back({time.start, kind, other, awaits.status});
}

void HostSide::add(const rec::GilHold& hold, Interval time) {
  gils_[hold.pid] = {hold.address, hold.size};
  builder_.thread(hold.pid, hold.tid).gil_holds.push_back(time);
}

void HostSide::add(const rec::Annotation& range, Interval time) {
  const Range event{time, builder_.intern(range.name), RangeKind::kAnnotation};
  range.open ? void(extras_of(range).open_ranges[time.start] = event)
             : builder_.thread(range.pid, range.tid).ranges.push_back(event);
}

void HostSide::add_seen_calls(const Trace& trace, Thread& thread, const Extras& extras, Ns end) const {
  const auto gil = gils_.find(thread.pid);
  std::vector<SeenCall> seen;
  for (auto [start, call] : extras.seen_calls) {
    // One that was under way at the first look began before we did.
    if (trace.waits_are_sampled && extras.counted_since && start - *extras.counted_since < kMs && start < end / 2)
      call.start = 0;
    if (gil != gils_.end() && call.object - gil->second.first < gil->second.second) {
      add_gil_wait(thread, {call.start - kMs / 2, call.end + kMs / 2}, ThreadId::kNone, kWakeAndLook);
    }
    if (!seen.empty() && is_begun_again(seen.back(), call, extras.stops)) {
      seen.back().end = call.end;
      seen.back().unended = call.unended;
    } else {
      seen.push_back(call);
    }
  }
  add_unwrapped_calls(thread, std::move(seen), end);
  for (auto [start, range] : extras.open_ranges) {
    const auto place = std::ranges::lower_bound(thread.ranges, start, {}, &Range::start);
    range.end = end + 1;
    if (place == thread.ranges.end() || place->start != start) thread.ranges.insert(place, range);
  }
}

void HostSide::complete(Trace& trace, Interval recorded) const {
  for (const auto& [id, extras] : extras_) {
    Thread& thread = trace.threads[static_cast<size_t>(id)];
    if (!extras.birth || life_of(thread).start < extras.birth->end) continue;  // its id had an earlier owner
    thread.edges.insert(thread.edges.begin(), *extras.birth);
    // It may have ended before its name was read, which is its creator's unless it sets one.
    if (thread.name == StringId::kEmpty) thread.name = trace[extras.birth->by].name;
  }
  for (Thread& thread : trace.threads) {
    if (const auto since = libc_since_.find(thread.pid); since != libc_since_.end()) {
      thread.os_calls_known = intersect(recorded, {since->second, kForever});
    }
    if (trace.waits_are_sampled) thread.os_calls_known = recorded;
    std::ranges::stable_sort(thread.ties, {}, &Tie::time);
    if (trace.sample_period > 0) thread.scheduling_known = intersect(recorded, life_of(thread));
  }
  add_shared_pauses(trace);
  add_scheduling(trace, recorded);
  add_gil_collections(trace);
}

void HostSide::add_scheduling(Trace& trace, Interval recorded) const {
  std::map<int64_t, std::vector<Interval>> throttled;
  for (const Process& process : trace.processes) {
    std::vector<Interval> stretches;
    for (const Pause& pause : process.pauses) {
      if (pause.kind == PauseKind::kThrottled) stretches.push_back(pause);
    }
    throttled[process.pid] = merged(std::move(stretches));
  }
  for (const auto& [id, extras] : extras_) {
    Thread& thread = trace.threads[static_cast<size_t>(id)];
    if (extras.counted_since) {
      thread.off_cpu = off_cpu_from_counters(thread, extras.steps, extras.waits, throttled[thread.pid]);
      thread.scheduling_known = intersect(
          recorded,
          {*extras.counted_since, std::max(life_of(thread).end, extras.steps.empty() ? 0 : extras.steps.back().end)});
    }
    for (const Interval& stretch : outside_calls(thread, merged(extras.disk_faults)))
      thread.pauses.push_back({stretch, PauseKind::kDiskFaults});
    add_seen_calls(trace, thread, extras, recorded.end);
    for (const Interval& stretch : extras.counted_since
                                       ? faulting_from_counters(thread, extras.steps)
                                       : faulting_from_samples(thread, extras.quick_faults, trace.sample_period)) {
      thread.pauses.push_back({stretch, PauseKind::kPageFaults});
    }
  }
}

// Only while a process was seen at work: a script may start thousands of short ones.
void HostSide::add_shared_pauses(Trace& trace) const {
  std::map<int64_t, Interval> lives;
  for (const Thread& thread : trace.threads) {
    Interval& life = lives.try_emplace(thread.pid, kNoTime).first->second;
    life = hull(life, life_of(thread));
  }
  for (const auto& [id, extras] : extras_) {
    Interval& life = lives[trace[id].pid];
    if (!extras.steps.empty()) life = hull(life, hull(extras.steps.front(), extras.steps.back()));
  }
  for (Process& process : trace.processes) {
    const auto life = lives.find(process.pid);
    if (life == lives.end()) continue;
    std::ranges::copy_if(everywhere_, std::back_inserter(process.pauses),
                         [&](const Pause& pause) { return overlap(pause, life->second) > 0; });
  }
}

void HostSide::add_gil_collections(Trace& trace) const {
  auto collections = gil_collections_;
  for (auto& [pid, pauses] : collections) std::ranges::sort(pauses, {}, &Pause::start);
  for (Thread& thread : trace.threads) {
    const auto ours = collections.find(thread.pid);
    if (ours == collections.end()) continue;
    for (const Pause& pause : std::exchange(thread.pauses, {})) {
      pause.kind == PauseKind::kGilWait ? split_gil_wait(pause, ours->second, thread.pauses)
                                        : thread.pauses.push_back(pause);
    }
  }
}

}  // namespace gapscope::recording
