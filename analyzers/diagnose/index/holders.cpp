// The rows of the wait table for locks that no trace records: the holder is told by what it does meanwhile.

#include "analyzers/diagnose/index/running_code.h"
#include "analyzers/diagnose/index/scheduling.h"
#include "analyzers/diagnose/index/wait_table.h"

namespace gapscope {
namespace {

// How long, and until when.
std::pair<Ns, Ns> time_holding_driver(const Thread& thread, const Names& names, const Interval& window) {
  Ns held = 0;
  Ns release = 0;
  for (const CudaCall& call : overlapping(thread.cuda_calls, window)) {
    if (names[call] == Api::kSync || names[call] == Api::kQuery || call.length() < kBrief) continue;
    const Interval part = intersect(call, window);
    held += part.length();
    release = call.end;
    for (const OsCall& nested : overlapping(thread.os_calls, part)) {
      if (waits_for_thread(names[nested])) held -= overlap(nested, part);
    }
    // Of two threads in the driver, the one that waits is the one that returns later.
    if (call.end > window.end + kWakeLatency && call.start > window.start) held -= part.length();
  }
  return {held, release};
}

}  // namespace

std::vector<ThreadId> WaitTable::others_in_process(const Wait& wait, const Chain& waiting) const {
  std::vector<ThreadId> others = active_.during(wait);
  std::erase_if(others, [&](ThreadId other) {
    return other == wait.thread || trace_[other].pid != trace_[wait.thread].pid || waiting.contains(other);
  });
  return others;
}

std::optional<Wake> WaitTable::gil_holder(const Wait& wait) const {
  ThreadId holder = ThreadId::kNone;
  Ns longest = 0;
  for (const ThreadId other : others_in_process(wait, {})) {
    Ns held = covered(trace_[other].gil_holds, wait);
    for (const Sample& sample : samples_in(trace_[other], wait)) {
      if (names_[sample.stack].caller == Code::kInterpreter) ++held;
    }
    if (held > longest) {
      longest = held;
      holder = other;
    }
  }
  if (holder == ThreadId::kNone) holder = busiest_other_thread(trace_, names_, active_, wait);
  if (holder == ThreadId::kNone) return std::nullopt;
  return Wake{holder, wait.end};
}

// The thread that was inside a slow driver call for most of the wait.
std::optional<Wake> WaitTable::rival_in_driver(const Wait& wait, const Chain& waiting) const {
  std::optional<Wake> rival;
  Ns longest = 0;
  for (const ThreadId other : others_in_process(wait, waiting)) {
    const auto [held, release] = time_holding_driver(trace_[other], names_, wait);
    if (held <= longest || !is_most_of(held, wait.length())) continue;
    longest = held;
    rival = Wake{other, release, {Link::Kind::kDriverLock, std::max<Ns>(0, wait.end - release)}};
  }
  const bool lock_seen = wait.call != nullptr;
  const bool lines_up = rival && std::abs(wait.end - rival->release) <= kWakeLatency;
  if (rival && (lock_seen || lines_up)) {
    rival->confidence = lock_seen && lines_up ? Confidence::kHigh : Confidence::kMedium;
    return rival;
  }
  // The profiler's own threads take the driver's lock too.
  const auto wake = lock_seen ? waker_of({*wait.call, wait.thread, wait.call}, waiting) : std::nullopt;
  return wake && (names_[wake->thread] == Role::kProfiler || wake->link.kind == Link::Kind::kStated) ? wake
                                                                                                     : std::nullopt;
}

// OpenMP's barriers make no libc call, and the last thread to arrive goes on spinning, so nothing marks their end.
std::optional<Wake> WaitTable::last_of_team(const Wait& wait, const Chain& waiting) const {
  std::optional<Wake> last;
  Ns longest = 0;
  for (const ThreadId other : others_in_process(wait, waiting)) {
    const Thread& mate = trace_[other];
    if (!names_.is_in_team(other) || running_code(trace_, names_, mate, {wait}).mostly == Code::kTeamRuntime) continue;
    const Ns at_work = time_on_cpu(mate, wait);
    if (at_work <= longest || !is_most_of(at_work, wait.length())) continue;
    longest = at_work;
    last = Wake{other, wait.end, {Link::Kind::kTeam}, Confidence::kMedium};
  }
  return last;
}

// The holder of a lock, or the worker behind a future, returns from a long function just as the wait ends.
std::optional<Wake> WaitTable::python_finisher(const Wait& wait, const Chain& waiting) const {
  constexpr double kLeastWork = 0.25;             // of the wait: the function may be the last of a few
  constexpr Ns kSurelyInside = 2 * kWakeLatency;  // before the wait's end, if the function ends with it
  for (const ThreadId other : others_in_process(wait, waiting)) {
    if (!ranges_.has(other, RangeKind::kPythonCall)) continue;
    for (const Range* work : ranges_.around(other, std::max(wait.start, wait.end - kSurelyInside))) {
      const bool ends_with_wait = std::abs(work->end - wait.end) <= kWakeLatency;
      if (ends_with_wait && work->length() >= kLeastWork * wait.length() && names_.task_of(*work) != Task::kThreadWait)
        return Wake{other, wait.end, {}, Confidence::kMedium};
    }
  }
  return std::nullopt;
}

}  // namespace gapscope
