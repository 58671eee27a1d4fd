#include "analyzers/diagnose/index/signs.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// The waker's next call or its switch out can come just after the waiter is back.
constexpr Ns kAfterResume = 300 * kUs;
// An activity is the reason for a wait only if it lasted this share of it, or kShortestStall.
constexpr double kLeastActivity = 0.2;
// A holder ran up to some moment if it had the CPU for this share of the time just before. It may share the CPU.
constexpr double kLeastRunning = 1.0 / 3;
constexpr Ns kJustBefore = 5 * kMs;

bool is_signal_for(Syscall wait, Syscall call, Ns call_length) {
  if (waits_for_data(wait)) return call == Syscall::kWrite || call == Syscall::kSend;
  if (wait == Syscall::kCondition) return call == Syscall::kWake;
  const bool futex_wake = call == Syscall::kSemaphore && wait == Syscall::kSemaphore && call_length < kNegligible;
  return wait != Syscall::kLock && (call == Syscall::kPost || futex_wake);
}

// When the thread last came out of a traced call before `time`.
Ns end_of_last_call(const Thread& thread, Ns time) {
  const auto last_end = [&](const auto& calls) {
    const auto after = std::partition_point(calls.begin(), calls.end(), [&](const auto& c) { return c.start < time; });
    return after == calls.begin() ? -kForever : after[-1].end;
  };
  return std::max(last_end(thread.os_calls), last_end(thread.cuda_calls));
}

// Looks through one thread's events around the end of a wait.
class SignSearch {
 public:
  SignSearch(const Thread& thread, const WaitEnd& wait)
      : thread_(thread),
        wait_(wait),
        before_{wait.resume - std::min(kWakeLatency, wait.length), wait.resume + 1},
        around_{before_.start, wait.resume + kAfterResume} {}

  const Sign& best() const { return best_; }

  bool sleeps_throughout() const {
    const OffCpu* off = event_at(thread_.off_cpu, before_.start);
    return off != nullptr && off->end > wait_.resume;
  }

  void in_pauses(const Pauses::List& pauses) {
    for (const auto& pause : overlapping(pauses, before_)) {
      consider_end(pause, pause.kind == PauseKind::kGilWait ? Sign::kWaitEnded : Sign::kActivityEnded);
    }
  }

  void in_calls(const Names& names) {
    for (const OsCall& call : overlapping(thread_.os_calls, around_)) {
      const Syscall kind = names[call];
      const bool in_time = call.start <= wait_.resume && call.end >= before_.start;
      if (in_time && is_signal_for(wait_.kind, kind, call.length()))
        consider(Sign::kSignal, std::min(call.end, wait_.resume));
      consider_end(call, waits_for_thread(kind) ? Sign::kWaitEnded : Sign::kActivityEnded);
      consider_start(call);
      // Without scheduler events, going to sleep is the only sign that a run of short calls has ended.
      const bool blocks = kind == Syscall::kSleep || waits_for_thread(kind);
      if (blocks && thread_.scheduling_known.empty() && around_.contains(call.start))
        consider(Sign::kWaitEnded, call.start);
    }
    for (const CudaCall& call : overlapping(thread_.cuda_calls, around_)) {
      consider_end(call, Sign::kActivityEnded);
      consider_start(call);
    }
  }

  void in_switches() {
    for (const OffCpu& off : overlapping(thread_.off_cpu, around_)) {
      const bool blip = off.length() < kNoticeable && off.cpu_resumed >= 0;
      if (off.cpu_left < 0 || !around_.contains(off.start) || blip) continue;
      const OsCall* inside = event_at(thread_.os_calls, off.start);
      const bool midst_of_call = inside != nullptr && inside->start < before_.start;
      if (!midst_of_call) consider(ran_until(off.start) ? Sign::kActivityEnded : Sign::kRanBriefly, off.start);
    }
  }

 private:
  void consider(double weight, Ns time) {
    const double strength = weight / (1 + static_cast<double>(std::abs(wait_.resume - time)) / kAfterResume);
    if (strength > best_.strength) best_ = {strength, std::min(time, wait_.resume), weight == Sign::kSignal};
  }

  void consider_end(const Interval& event, double weight) {
    if (before_.contains(event.end) && event.length() >= std::min<Ns>(kLeastActivity * wait_.length, kShortestStall))
      consider(weight, event.end);
  }

  // A holder that computes shows only in its next call, or as it leaves the CPU.
  void consider_start(const Interval& call) {
    if (!around_.contains(call.start) || !is_most_of(call.start - end_of_last_call(thread_, call.start), wait_.length))
      return;
    if (thread_.scheduling_known.empty() || ran_until(call.start)) consider(Sign::kCallAfterWork, call.start);
  }

  bool ran_until(Ns time) const {
    const Interval recent{time - std::min(wait_.length, kJustBefore), time};
    return time_on_cpu(thread_, recent) >= kLeastRunning * recent.length();
  }

  const Thread& thread_;
  WaitEnd wait_;
  Interval before_;
  Interval around_;
  Sign best_;
};

}  // namespace

Interval time_of_signs(Ns resume) { return {resume - kWakeLatency, resume + kAfterResume}; }

Sign best_sign(const Trace& trace, const Names& names, const Pauses& pauses, ThreadId other, const WaitEnd& wait) {
  SignSearch search(trace[other], wait);
  if (search.sleeps_throughout()) return {};
  search.in_pauses(pauses.of_thread(other));
  if (names[other] == Role::kProgram) {
    search.in_calls(names);
    search.in_switches();
  }
  return search.best();
}

}  // namespace gapscope
