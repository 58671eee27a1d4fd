#include "analyzers/diagnose/index/scheduling.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// The two records of one context switch lie this close.
constexpr Ns kSwitchTime = 30 * kUs;
// The one that leaves is recorded first, so it is off the CPU this soon after the other is back.
constexpr Ns kSwitchedOut = 10 * kUs;
// A thread that takes the CPU keeps it for about this long, unless the victim is back sooner.
constexpr Ns kShortestTurn = 1 * kMs;

// A runtime stops its threads one by one: others may stop this much before one of them, or after it, in time or as a
// share of the pause.
constexpr Ns kEarlierStop = 3 * kMs;
constexpr double kEarlierShare = 0.125;
constexpr Ns kLaterStop = 1 * kMs;
constexpr double kLaterShare = 0.25;

bool is_sibling(const Trace& trace, const Names& names, ThreadId thread, ThreadId other) {
  return other != thread && trace[other].pid == trace[thread].pid && names[other] == Role::kProgram;
}

// A thread inside a CUDA call is held only as it returns, so the others may have stopped when that call began.
Ns earliest_stop(const Thread& thread, const Wait& wait) {
  const Ns usual = wait.start - std::max<Ns>(kEarlierStop, kEarlierShare * wait.length());
  const CudaCall* before = longest_in(thread.cuda_calls, {wait.start - kNoticeable, wait.start + 1});
  return before != nullptr ? std::min(usual, before->start - kBrief) : usual;
}

// Threads that the waiter wakes afterwards were waiting for the waiter, and not for the same thing as it.
Ns latest_resume(const Thread& thread, const Names& names, Ns resume) {
  const Interval after{resume, resume + kWakeLatency};
  for (const OsCall& call : overlapping(thread.os_calls, after)) {
    if (wakes_thread(names[call])) return call.start;
  }
  return after.end;
}

}  // namespace

Hog find_hog(const Trace& trace, const ActiveThreads& active, ThreadId victim, const OffCpu& off) {
  const Ns turn = std::min(kShortestTurn, middle_of(off) - off.start);
  Hog hog;
  Ns longest_run = 0;
  for (const ThreadId id : active.during(off)) {
    if (id == victim) continue;
    const Thread& other = trace[id];
    const OffCpu* before = event_at(other.off_cpu, off.start - kSwitchTime);
    const OffCpu* after = event_at(other.off_cpu, off.end + kSwitchedOut);
    const bool took = before != nullptr && before->cpu_resumed == off.cpu_left && off.cpu_left >= 0 &&
                      before->end <= off.start + kSwitchTime && mostly_on_cpu(other, {off.start, off.start + turn});
    const bool gave = after != nullptr && after->cpu_left == off.cpu_resumed && off.cpu_resumed >= 0 &&
                      after->start >= off.end - kSwitchTime && mostly_on_cpu(other, {off.end - turn, off.end});
    if (!took && !gave) continue;
    hog.took_cpu |= took;
    hog.gave_cpu_back |= gave;
    if (const Ns run = time_on_cpu(other, off); run > longest_run) {
      longest_run = run;
      hog.thread = id;
    }
  }
  return hog;
}

int count_fellow_waiters(const Trace& trace, const Names& names, const ActiveThreads& active, const Wait& wait,
                         ThreadId except) {
  const Thread& thread = trace[wait.thread];
  const Ns resume = resume_time(thread, wait);
  const Interval stops{earliest_stop(thread, wait), wait.start + std::max<Ns>(kLaterStop, kLaterShare * wait.length())};
  const Interval resumes{resume - kWakeLatency, latest_resume(thread, names, resume)};
  const Ns late = std::max(stops.end, resumes.start - kBrief);
  int fellows = 0;
  for (const ThreadId id : active.during(resumes)) {
    if (id == except || !is_sibling(trace, names, wait.thread, id)) continue;
    const OsCall* call = event_at(trace[id].os_calls, late);
    const OffCpu* off = event_at(trace[id].off_cpu, late);
    // Those queued on a mutex take turns; those in any other call have their own reason.
    if (call != nullptr && names[*call] != Syscall::kCondition && names[*call] != Syscall::kSemaphore &&
        names[*call] != Syscall::kSuspend) {
      continue;
    }
    const Interval* held = off != nullptr ? static_cast<const Interval*>(off) : call;
    if (held != nullptr && stops.contains(held->start) && resumes.contains(held->end)) ++fellows;
  }
  return fellows;
}

ThreadId busiest_other_thread(const Trace& trace, const Names& names, const ActiveThreads& active, const Wait& wait) {
  ThreadId busiest = ThreadId::kNone;
  Ns longest = 0;
  for (const ThreadId id : active.during(wait)) {
    if (!is_sibling(trace, names, wait.thread, id)) continue;
    const Thread& other = trace[id];
    const Ns running = other.scheduling_known.empty() ? std::ssize(samples_in(other, wait)) * trace.sample_period
                                                      : time_on_cpu(other, wait);
    if (running > longest && is_most_of(running, wait.length())) {
      longest = running;
      busiest = id;
    }
  }
  return busiest;
}

bool may_stop_the_world(const Trace& trace, const Names& names, const Pauses& pauses, ThreadId runner,
                        const Interval& stop) {
  const int64_t pid = trace[runner].pid;
  const Interval all_stopped{stop.start + static_cast<Ns>(kLaterShare * stop.length()),
                             stop.end - static_cast<Ns>(kEarlierShare * stop.length())};
  return !pauses.collects_under_gil(pid) && !names.process(pid).has_team &&
         std::ranges::none_of(overlapping(trace[runner].cuda_calls, all_stopped),
                              [&](const CudaCall& call) { return all_stopped.contains(call.start); });
}

}  // namespace gapscope
