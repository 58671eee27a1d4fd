#include "analyzers/diagnose/blame/host_walk.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// Less than this between two CUDA calls is the cost of launching, in any language.
constexpr Ns kShortestCompute = 500 * kUs;
// Less than this cannot hold even one libc call that a profiler would record.
constexpr Ns kShortestWalked = 20 * kUs;
// A loop of short calls is blamed on those calls, unless the code between them takes this share of the time.
constexpr double kOwnCodeShare = 0.75;

Cause cause_of(PauseKind kind) {
  switch (kind) {
    case PauseKind::kCollection: return Cause::kGcPause;
    case PauseKind::kGilWait: return Cause::kGilWait;
    case PauseKind::kStopped: return Cause::kProcessStopped;
    case PauseKind::kThrottled: return Cause::kCpuThrottled;
    case PauseKind::kPageFaults: return Cause::kPageFaults;
    case PauseKind::kDiskFaults: return Cause::kFileIo;
    case PauseKind::kModuleLoad: return Cause::kModuleLoad;
    case PauseKind::kJitCompile: return Cause::kJitCompile;
    case PauseKind::kProfiler: return Cause::kProfilerOverhead;
    case PauseKind::kLaunching: return Cause::kLaunchBound;
    case PauseKind::kLostRecords: return Cause::kMissingRecords;
  }
  return Cause::kUnknown;
}

}  // namespace

void HostWalk::walk(Interval window) const {
  if (const auto start = find({window, id_, nullptr, Awaited::kStart})) {
    hand_over(window, hop(), *start);
    window.start = std::min(start->release, window.end);
  }
  const auto paused = [&](const Pauses::Known& pause, const Interval& part) { in_pause(pause, part); };
  partition(index_.pauses.of_process(id_), window, paused, [&](const Interval& process_runs) {
    partition(index_.pauses.of_thread(id_), process_runs, paused, [&](const Interval& thread_runs) {
      partition(
          thread().cuda_calls, thread_runs,
          [&](const CudaCall& call, const Interval& part) { in_cuda_call(call, part); },
          [&](const Interval& part) { between_cuda_calls(part); });
    });
  });
}

void HostWalk::between_cuda_calls(const Interval& window) const {
  if (window.length() < kShortestWalked) return;
  std::vector<Interval> running;
  const auto runs = [&](const Interval& part) {
    if (!running.empty() && running.back().end == part.start) {
      running.back().end = part.end;
    } else {
      running.push_back(part);
    }
  };
  const auto outside_calls = [&](const Interval& rest) {
    partition(
        thread().off_cpu, rest,
        [&](const OffCpu& off, const Interval& part) {
          // Kernel threads borrow the CPU for a moment all the time.
          const bool blip = off.length() < kBrief || (off.length() < kNoticeable && !mostly_within(window, off));
          blip ? runs(part) : in_untraced_wait(off, part);
        },
        runs);
  };
  partition(
      thread().os_calls, window,
      [&](const OsCall& call, const Interval& part) {
        if (is_incidental(call)) return outside_calls(part);
        if (const Interval waiting = until_woken({call, id_, &call}, part); !waiting.empty()) in_os_call(call, waiting);
      },
      outside_calls);

  Ns total = 0;
  Ns longest = 0;
  for (const Interval& part : running) {
    total += part.length();
    longest = std::max(longest, part.length());
  }
  // The microseconds between the calls of a tight loop belong to those calls.
  const bool tight_loop = longest < kBrief && total < kOwnCodeShare * window.length();
  if (total >= kShortestCompute && !tight_loop) on_cpu(running);
}

void HostWalk::in_pause(const Pauses::Known& pause, const Interval& part) const {
  if (pause.kind == PauseKind::kGilWait) return in_gil_wait(pause, part);
  const ThreadId actor = pause.actor != id_ ? pause.actor : ThreadId::kNone;
  if (pause.kind == PauseKind::kLaunching)
    return void(emit(part, cause_of(pause.kind), Basis::kEstimated, Confidence::kLow, hop()));
  Slice& slice = emit(part, cause_of(pause.kind), pause.inferred ? Basis::kAllStopped : Basis::kStated,
                      Confidence::kHigh, {id_, actor == ThreadId::kNone ? pause.name : StringId::kEmpty});
  slice.chain.add({actor, pause.name});
}

// The GIL is the cause, whatever its holder does. But a holder that is kept from running is a victim too.
void HostWalk::in_gil_wait(const Pause& pause, const Interval& part) const {
  ThreadId holder = pause.actor;
  if (holder == ThreadId::kNone) holder = index_.waits.thread_behind({part, id_, nullptr, Awaited::kGil});
  if (holder == id_) holder = ThreadId::kNone;
  const bool by_profiler = holder != ThreadId::kNone && names_[holder] == Role::kProfiler;
  const auto is_held = [&](const Interval& held) {
    if (!held.empty())
      emit(held, by_profiler ? Cause::kProfilerOverhead : Cause::kGilWait, Basis::kStated, Confidence::kHigh, hop(),
           holder);
  };
  if (holder == ThreadId::kNone || waiting_.contains(holder)) return is_held(part);
  const OsCall* last = event_at(thread().os_calls, pause.end - 1);
  Interval rest = last != nullptr ? until_woken({*last, id_, last}, part) : part;
  for (const OffCpu& off : overlapping(trace_[holder].off_cpu, rest)) {
    const Interval kept = intersect(off, rest);
    if (off.reason != OffCpuReason::kPreempted || kept.length() < kNoticeable) continue;
    is_held({rest.start, kept.start});
    hand_over(kept, hop(), {holder, kept.end});
    rest.start = kept.end;
  }
  is_held(rest);
}

Slice& HostWalk::emit(const Interval& part, Cause cause, Basis basis, Confidence confidence, const Hop& own,
                      ThreadId culprit) const {
  return slices_.emplace_back(Slice{part,
                                    cause,
                                    basis,
                                    std::min(confidence, confidence_),
                                    waiting_.then(own).then({culprit}),
                                    link_,
                                    {},
                                    {},
                                    crossing_});
}

void HostWalk::hand_over(const Interval& part, const Hop& own, const Wake& wake) const {
  if (waiting_.full()) {
    emit(part, Cause::kLockWait, Basis::kInCall, Confidence::kMedium, own);
    return;
  }
  HostWalk waker = *this;
  waker.id_ = wake.thread;
  // The backward pass and its caller are one flow of control on two threads, so neither joins the other's chain.
  const bool takes_turns = !took_over_ && trace_[wake.thread].pid == thread().pid &&
                           names_.runs_backward(id_) != names_.runs_backward(wake.thread) &&
                           own.cuda_call == Hop::kNoCall;
  if (takes_turns) {
    waker.took_over_ = true;
  } else {
    waker.waiting_ = waiting_.then(own);
    waker.link_ = wake.link;
  }
  waker.confidence_ = std::min(confidence_, wake.confidence);
  waker.walk(intersect(part, {-kForever, wake.release}));
}

void HostWalk::follow(const Wait& wait, const Interval& part, const Wake& wake) const {
  const Syscall kind = wait.call != nullptr ? names_[*wait.call] : Syscall::kOther;
  const bool writes = kind == Syscall::kWrite || kind == Syscall::kSend;
  const bool for_lock = wake.holds_lock || kind == Syscall::kLock || kind == Syscall::kFileLock;
  if (for_lock || (!writes && !waits_for_data(kind) && trace_[wake.thread].pid == thread().pid))
    return hand_over(part, hop(wait), wake);

  HostWalk abroad = *this;
  if (crossing_.kind == Crossing::Kind::kNone) {
    const bool tool = wake.link.kind == Link::Kind::kChild;
    abroad.crossing_ = {tool     ? Crossing::Kind::kTool
                        : writes ? Crossing::Kind::kReader
                                 : Crossing::Kind::kWorker,
                        std::min(confidence_, wake.confidence)};
  }
  const size_t first = slices_.size();
  abroad.hand_over(part, hop(wait), wake);
  // Short activities on the awaited thread are not launch overhead: the program waits for them like any other.
  const auto open = subtract({part}, merged({slices_.begin() + first, slices_.end()}));
  if (!is_most_of(covered(open, part), part.length())) return;
  abroad.link_ = wake.link;
  for (const Interval& rest : open)
    abroad.emit(rest, Cause::kInputWait, Basis::kAwaited, wake.confidence, hop(wait), wake.thread);
}

}  // namespace gapscope
