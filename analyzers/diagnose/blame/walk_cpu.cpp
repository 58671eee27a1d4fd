// A thread in no call: off the CPU, or on it.
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/index/running_code.h"
#include "analyzers/diagnose/index/scheduling.h"

namespace gapscope {
namespace {

// Fewer samples may be chance.
constexpr int kConvincingSamples = 3;
// Samples are taken in user mode only. A thread with under this share of the expected samples is in the kernel.
constexpr double kLeastUserShare = 0.35;
// A thread's last sample before it blocks is at most this many periods old.
constexpr int kPeriodsToLastSample = 2;

// The end of throttling is read from a counter, about this late.
constexpr Ns kThrottleSlack = 3 * kMs;

struct Judgement {
  Cause cause;
  Basis basis;
  Confidence confidence;
};

std::optional<Judgement> judge_samples(const RunningCode& running, bool scheduling_known, bool collections_known) {
  const auto samples = static_cast<double>(running.samples);
  if (running.expected >= kConvincingSamples && samples < kLeastUserShare * running.expected) {
    if (!scheduling_known) return std::nullopt;  // it may as well have been asleep
    return Judgement{Cause::kPageFaults, Basis::kFewSamples, Confidence::kMedium};
  }
  if (running.samples == 0) return std::nullopt;
  const Confidence by_count = running.samples >= kConvincingSamples ? Confidence::kHigh : Confidence::kMedium;
  switch (running.mostly.value_or(Code::kProgram)) {
    case Code::kCompiler: return Judgement{Cause::kJitCompile, Basis::kSamples, by_count};
    case Code::kCollector: return Judgement{Cause::kGcPause, Basis::kSamples, by_count};
    case Code::kManagedRuntime: return Judgement{Cause::kGcPause, Basis::kSamples, Confidence::kMedium};
    case Code::kKernel: return Judgement{Cause::kPageFaults, Basis::kSamples, Confidence::kMedium};
    case Code::kDriver: return Judgement{Cause::kDriverCall, Basis::kSamples, Confidence::kMedium};
    case Code::kTeamRuntime: return Judgement{Cause::kHostCompute, Basis::kSamples, Confidence::kMedium};
    case Code::kSpinLock: return Judgement{Cause::kLockWait, Basis::kSamples, by_count};
    // A stripped interpreter hides whether it was running the program or collecting garbage.
    case Code::kInterpreter:
      return Judgement{Cause::kHostCompute, Basis::kSamples,
                       collections_known ? Confidence::kHigh : Confidence::kMedium};
    default: return Judgement{Cause::kHostCompute, Basis::kSamples, Confidence::kHigh};
  }
}

// The profiler's wrappers appear in most stacks, so they are blamed only when they are the innermost frame.
bool runs_in_profiler(const Names& names, const Thread& thread, const std::vector<Interval>& parts) {
  constexpr double kNearlyAll = 0.75;  // the program's own code passes through the wrappers too
  int64_t all = 0;
  int64_t in_profiler = 0;
  for (const Interval& part : parts) {
    for (const Sample& sample : samples_in(thread, part)) {
      ++all;
      in_profiler += names.innermost(sample.stack).is_profiler ? 1 : 0;
    }
  }
  return in_profiler > kNearlyAll * all;
}

Confidence high_if(bool proven) { return proven ? Confidence::kHigh : Confidence::kMedium; }

Cause cause_of_taken_cpu(const Trace& trace, const Names& names, ThreadId taker, const OffCpu& off) {
  const bool by_profiler = names[taker] == Role::kProfiler && mostly_on_cpu(trace[taker], off);
  return by_profiler ? Cause::kProfilerOverhead : Cause::kPreempted;
}

}  // namespace

// Explains time off the CPU that the thread did not ask for. `should_run`: it cannot have blocked of its own accord.
bool HostWalk::held_off_cpu(const OffCpu& off, const Interval& part, const Hop& own, bool should_run) const {
  // A thread that blocked was throttled too, if it resumes just as the quota is renewed.
  const auto* throttle = longest_in(index_.pauses.throttling(id_), part);
  const bool ends_with_it = throttle != nullptr && std::abs(throttle->end - off.end) <= kThrottleSlack;
  if ((off.reason != OffCpuReason::kBlocked || ends_with_it) &&
      is_most_of(covered(index_.pauses.throttling(id_), part), part.length())) {
    emit(part, Cause::kCpuThrottled, Basis::kStated, Confidence::kHigh, own);
    return true;
  }
  const bool stated = off.reason == OffCpuReason::kPreempted;
  const Wait wait{off, id_};
  const int fellows = !stated && off.length() >= kShortestStall
                          ? count_fellow_waiters(trace_, names_, index_.active, wait, ThreadId::kNone)
                          : 0;
  const ThreadId runner = fellows > 0 ? busiest_other_thread(trace_, names_, index_.active, wait) : ThreadId::kNone;
  if (runner != ThreadId::kNone) {
    // A signal holds threads wherever they are, even inside a CUDA call.
    const ThreadId finisher = index_.waits.thread_behind({off, id_, nullptr, Awaited::kRunner});
    if (finisher != ThreadId::kNone && mostly_on_cpu(trace_[finisher], off) &&
        may_stop_the_world(trace_, names_, index_.pauses, finisher, off)) {
      emit(part, Cause::kGcPause, Basis::kStoppedTogether, high_if(fellows >= kConvincingFellows), own, finisher);
      return true;
    }
  }
  if (off.reason == OffCpuReason::kBlocked) return false;

  const Hog hog = find_hog(trace_, index_.active, id_, off);
  const bool in_wait = event_at(thread().os_calls, part.start) != nullptr;
  const bool proven = (hog.took_cpu && (hog.gave_cpu_back || should_run)) || stated;
  if (hog.thread != ThreadId::kNone && (proven || should_run || (in_wait && hog.gave_cpu_back))) {
    emit(part, cause_of_taken_cpu(trace_, names_, hog.thread, off), Basis::kCpuTaken, high_if(proven), own, hog.thread);
  } else if (fellows > 0 && runner == ThreadId::kNone && !in_wait && mostly_within(part, thread().os_calls_known)) {
    emit(part, Cause::kCpuThrottled, Basis::kStoppedTogether, Confidence::kMedium, own);
  } else if (stated || should_run) {
    emit(part, Cause::kPreempted, Basis::kCpuLost, high_if(stated), own).unwoken = off;
  } else {
    return false;
  }
  return true;
}

// Explains the end of a wait, if the thread had been woken by then and lacked only a CPU. Returns what is left.
Interval HostWalk::until_woken(const Wait& wait, const Interval& part) const {
  const Interval ready =
      part.length() >= kNoticeable ? intersect(part, {index_.waits.woken_by(wait), kForever}) : Interval{};
  const OffCpu* off = ready.empty() ? nullptr : longest_in(thread().off_cpu, ready);
  if (off == nullptr) return part;
  if (is_most_of(covered(index_.pauses.throttling(id_), ready), ready.length())) {
    emit(ready, Cause::kCpuThrottled, Basis::kStated, Confidence::kHigh, hop(wait));
  } else if (const Hog hog = find_hog(trace_, index_.active, id_, *off); hog.gave_cpu_back) {
    emit(ready, cause_of_taken_cpu(trace_, names_, hog.thread, *off), Basis::kCpuTaken, Confidence::kHigh, hop(wait),
         hog.thread);
  } else {
    return part;
  }
  return {part.start, ready.start};
}

bool HostWalk::behind_teammate(const Interval& part) const {
  const auto last = find({part, id_, nullptr, Awaited::kTeam});
  if (last) hand_over(part, hop(), *last);
  return last.has_value();
}

void HostWalk::in_untraced_wait(const OffCpu& off, const Interval& part) const {
  if (held_off_cpu(off, part, hop(), false)) return;
  const auto before = samples_in(thread(), {off.start - kPeriodsToLastSample * trace_.sample_period, off.start});
  if (!before.empty() && names_[before.back().stack].doing == Code::kTeamRuntime && behind_teammate(part)) return;
  const Wait wait{off, id_};
  if (auto wake = find(wait)) {
    wake->confidence = std::min(wake->confidence, Confidence::kMedium);
    follow(wait, part, *wake);
  } else {
    emit(part, Cause::kUnknown, Basis::kUntracedWait, Confidence::kLow, hop()).unwoken = off;
  }
}

// The parts are judged together: short calls may cut one computation into many.
void HostWalk::on_cpu(const std::vector<Interval>& parts) const {
  const Interval whole{parts.front().start, parts.back().end};
  const bool watched = mostly_within(whole, thread().scheduling_known);
  const bool seen_in_python = !overlapping(thread().sightings, whole).empty();
  Judgement judgement{Cause::kUnknown, Basis::kNoHostData, Confidence::kLow};
  const RunningCode running = running_code(trace_, names_, thread(), parts);
  if (const auto sampled =
          judge_samples(running, watched, seen_in_python && trace_.capabilities.has(Evidence::kCollections))) {
    judgement = *sampled;
  } else if (watched) {
    judgement = {Cause::kHostCompute, Basis::kOnCpu, Confidence::kMedium};
  } else if (mostly_within(whole, thread().os_calls_known)) {
    judgement = {trace_.sample_period > 0 ? Cause::kUnknown : Cause::kHostCompute, Basis::kOutsideCalls,
                 Confidence::kLow};
  }

  if (judgement.cause == Cause::kHostCompute && runs_in_profiler(names_, thread(), parts)) {
    judgement = {Cause::kProfilerOverhead, Basis::kSamples, Confidence::kMedium};
  }
  // Where libc was not traced, time in the kernel could be any system call.
  if (judgement.basis == Basis::kFewSamples && !mostly_within(whole, thread().os_calls_known)) {
    judgement = {Cause::kUnknown, Basis::kFewSamples, Confidence::kLow};
  }

  if (judgement.confidence == Confidence::kLow && !thread().ranges.empty()) {
    for (const Interval& part : parts) in_ranges(part, {{}, judgement.cause, judgement.basis, judgement.confidence});
    return;
  }

  const auto calls = overlapping(thread().os_calls, {whole.start - kBrief, whole.end + kBrief});
  const bool maps_memory =
      std::any_of(calls.begin(), calls.end(), [&](const OsCall& call) { return names_[call] == Syscall::kMemory; });
  // A thread parked in the runtime while the runtime computes on another thread is waiting for its collector.
  const bool parked = names_[waiting_.last().stack].caller == Code::kManagedRuntime;
  if ((judgement.cause == Cause::kPageFaults && maps_memory) || (judgement.cause == Cause::kGcPause && parked)) {
    judgement.confidence = Confidence::kHigh;
  }
  for (const Interval& part : parts) {
    if (running.mostly == Code::kTeamRuntime && (part.length() < kBrief || behind_teammate(part))) continue;
    emit(part, judgement.cause, judgement.basis, judgement.confidence, hop());
  }
}

}  // namespace gapscope
