#include "analyzers/diagnose/blame/host_walk.h"

#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {
namespace {

// Less than this between two CUDA calls is the cost of launching, in any language.
constexpr Ns kShortestCompute = 500 * kUs;

Cause cause_of(PauseKind kind) {
  switch (kind) {
    case PauseKind::kCollection: return Cause::kGcPause;
    case PauseKind::kGilWait: return Cause::kGilWait;
    case PauseKind::kStopped: return Cause::kProcessStopped;
    case PauseKind::kThrottled: return Cause::kCpuThrottled;
    case PauseKind::kPageFaults: return Cause::kPageFaults;
    case PauseKind::kModuleLoad: return Cause::kModuleLoad;
    case PauseKind::kJitCompile: return Cause::kJitCompile;
    case PauseKind::kProfiler: return Cause::kProfilerOverhead;
    case PauseKind::kLostRecords: return Cause::kMissingRecords;
  }
  return Cause::kUnknown;
}

}  // namespace

void HostWalk::walk(Interval window) const {
  if (const auto& birth = thread().birth; birth && window.start < birth->time && !waiting_.contains(birth->creator)) {
    hand_over(window, hop(), {birth->creator, birth->time, {Link::Kind::kStarted}});
    window.start = std::min(birth->time, window.end);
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
  if (window.length() < kBrief / 5) return;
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
          const bool blip = off.length() < kBrief || (off.length() < 2 * kBrief && !mostly_within(window, off));
          blip ? runs(part) : in_untraced_wait(off, part);
        },
        runs);
  };
  partition(
      thread().os_calls, window,
      [&](const OsCall& call, const Interval& part) {
        is_incidental(call) ? outside_calls(part) : in_os_call(call, part);
      },
      outside_calls);

  Ns total = 0;
  Ns longest = 0;
  for (const Interval& part : running) {
    total += part.length();
    longest = std::max(longest, part.length());
  }
  // The microseconds between the calls of a tight loop belong to those calls.
  const bool tight_loop = longest < kBrief && total * 4 < window.length() * 3;
  if (total >= kShortestCompute && !tight_loop) on_cpu(running);
}

void HostWalk::in_pause(const Pauses::Known& pause, const Interval& part) const {
  const Basis basis = pause.inferred ? Basis::kAllStopped : Basis::kStated;
  ThreadId actor = pause.kind == PauseKind::kGilWait && pause.actor == ThreadId::kNone ? gil_holder(part) : pause.actor;
  if (actor == id_) actor = ThreadId::kNone;
  Hop own{id_, actor == ThreadId::kNone ? pause.name : StringId::kEmpty};
  Slice& slice = emit(part, cause_of(pause.kind), basis, Confidence::kHigh, own);
  slice.chain = slice.chain.then({actor, pause.name});
}

Slice& HostWalk::emit(const Interval& part, Cause cause, Basis basis, Confidence confidence, const Hop& own,
                      ThreadId culprit) const {
  return slices_.emplace_back(
      Slice{part, cause, basis, std::min(confidence, confidence_), waiting_.then(own).then({culprit}), link_});
}

void HostWalk::hand_over(const Interval& part, const Hop& own, const Wake& wake) const {
  if (waiting_.full()) {
    emit(part, Cause::kLockWait, Basis::kInCall, Confidence::kMedium, own);
    return;
  }
  HostWalk waker = *this;
  waker.id_ = wake.thread;
  waker.waiting_ = waiting_.then(own);
  waker.link_ = wake.link;
  waker.confidence_ = std::min(confidence_, wake.confidence);
  waker.walk(intersect(part, {-kForever, wake.release}));
}

}  // namespace gapscope
