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

StackId stack_during(const Thread& thread, const Interval& call) {
  const auto seen = overlapping(thread.sightings, call);
  return seen.empty() ? StackId::kNone : seen[seen.size() / 2].stack;
}

// A socket may be made anew for each request. A futex has no path, so there only the stack tells one wait from another.
bool are_alike(const Thread& thread, const OsCall& a, const OsCall& b) {
  const StackId stack = stack_during(thread, a);
  const bool same_stack = stack == stack_during(thread, b);
  if (a.name != b.name) return false;
  return a.path == b.path ? same_stack || a.path != StringId::kEmpty : same_stack && stack != StackId::kNone;
}

// Those that were seen during the wait, or else during the nearest one like it.
std::span<const Tie> ties_of(const Thread& thread, const Wait& wait) {
  constexpr ptrdiff_t kMostTried = 64;
  const auto from = [&](Ns time) { return std::ranges::lower_bound(thread.ties, time, {}, &Tie::time); };
  const auto first = from(wait.start);
  for (ptrdiff_t step = 0; step < kMostTried; ++step) {
    const ptrdiff_t place = first - thread.ties.begin() + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
    const OsCall* call =
        place >= 0 && place < std::ssize(thread.ties) ? event_at(thread.os_calls, thread.ties[place].time) : nullptr;
    const bool alike = call != nullptr && are_alike(thread, *call, *wait.call) && !thread.ties[place].is_lock();
    if (call == wait.call || alike) return {from(call->start), from(call->end)};
  }
  return {};
}

// On a CPU, waiting for one, or on a file.
Ns time_at_work(const Thread& thread, const Names& names, const Interval& wait) {
  Ns time = time_on_cpu(thread, wait);
  for (const OffCpu& off : overlapping(thread.off_cpu, wait))
    time += off.reason == OffCpuReason::kPreempted ? overlap(off, wait) : 0;
  for (const OsCall& call : overlapping(thread.os_calls, wait))
    time += names[call] == Syscall::kSleep || names.file_of(call) == FileKind::kOrdinary ? overlap(call, wait) / 2 : 0;
  return time;
}

}  // namespace

// Of a pipe or a socket only the processes at its other end are known. Their busiest thread is assumed to have ended
// the wait.
std::optional<Wake> WaitTable::tied_to(const Wait& wait, const Chain& waiting) const {
  if (wait.call == nullptr) return std::nullopt;
  std::optional<Wake> busiest;
  Ns most = 0;
  for (const Tie& tie : ties_of(trace_[wait.thread], wait)) {
    if (tie.other == ThreadId::kNone || tie.kind == Tie::Kind::kDeadChild || tie.other == wait.thread ||
        waiting.contains(tie.other))
      continue;
    if (!tie.is_stream()) return Wake{tie.other, wait.end, {Link::Kind::kTied}, Confidence::kHigh, tie.is_lock()};
    if (trace_[tie.other].pid == trace_[wait.thread].pid) continue;
    for (const ThreadId other : names_.process(trace_[tie.other].pid).threads) {
      if (const Ns time = time_at_work(trace_[other], names_, wait); time > most && !waiting.contains(other)) {
        most = time;
        busiest = Wake{other, wait.end, {Link::Kind::kTied}};
      }
    }
  }
  return busiest;
}

// From outside, times are too coarse to line threads up. The waker is the Python thread that comes out of a long wait
// of its own just then, as one does that passes batches on, or else the one that has been computing.
std::optional<Wake> WaitTable::likely_waker(const Wait& wait, const Chain& waiting) const {
  constexpr Ns kCoarse = 4 * kMs;
  constexpr double kLeastShare = 0.25;  // of the wait
  const Interval end{wait.end - kCoarse, wait.end + kWakeLatency};
  std::optional<Wake> likeliest;
  auto most = static_cast<Ns>(kLeastShare * wait.length());
  for (const ThreadId other : names_.process(trace_[wait.thread].pid).threads) {
    const Thread& thread = trace_[other];
    if (other == wait.thread || waiting.contains(other) || thread.sightings.empty()) continue;
    Ns time = time_on_cpu(thread, end) > 0 ? time_on_cpu(thread, wait) : 0;
    for (const OsCall& call : overlapping(thread.os_calls, end)) {
      if (call.end <= end.end && (waits_for_data(names_[call]) || names_[call] == Syscall::kSleep))
        time = std::max(time, overlap(call, wait));
    }
    if (time <= most) continue;
    most = time;
    likeliest = Wake{other, wait.end, {}, Confidence::kMedium};
  }
  return likeliest;
}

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
