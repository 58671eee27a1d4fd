#include "analyzers/diagnose/blame/children.h"

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/names/code.h"

namespace gapscope {
namespace {

// A process is in the trace only from a little after its fork to a little before its end.
constexpr Ns kUnseen = 3 * kMs;

Interval seen_during(const Thread& thread) {
  Interval seen = thread.scheduling_known.empty() ? kNoTime : thread.scheduling_known;
  const auto add = [&](const auto& events) {
    if (!events.empty()) seen = hull(seen, {events.front().start, events.back().end});
  };
  add(thread.cuda_calls);
  add(thread.os_calls);
  return seen;
}

// A thread that starts a process and waits for it launches nothing in between.
Ns last_cuda_call_before(const Thread& thread, Ns time) {
  const auto next = std::ranges::lower_bound(thread.cuda_calls, time, {}, &CudaCall::start);
  return next == thread.cuda_calls.begin() ? time - kUnseen : next[-1].start;
}

}  // namespace

Children::Children(const Trace& trace) : trace_(trace) {
  std::map<int64_t, Life> by_pid;
  for (const ThreadId id : thread_ids(trace)) {
    Life& life = by_pid.try_emplace(trace[id].pid, Life{kNoTime, id}).first->second;
    life = {hull(life, seen_during(trace[id])), trace[id].tid == trace[id].pid ? id : life.main};
  }
  for (const auto& [pid, life] : by_pid) {
    if (!life.empty()) lives_.push_back(life);
  }
  std::ranges::stable_sort(lives_, {}, &Life::start);
}

const Children::Life* Children::longest_during(const Slice& slice, Ns latest_end) const {
  const Ns since = last_cuda_call_before(trace_[slice.chain.hops().front().thread], slice.start);
  const Life* longest = nullptr;
  for (auto life = std::ranges::lower_bound(lives_, since, {}, &Life::start);
       life != lives_.end() && life->start < slice.end; ++life) {
    if (life->end > latest_end || life->end + kUnseen <= slice.start) continue;
    if (longest == nullptr || overlap(*life, slice) > overlap(*longest, slice)) longest = &*life;
  }
  return longest;
}

void Children::weigh(const Interval& gap, std::vector<Slice>& slices) const {
  if (gap.length() < kMs || lives_.size() < 2) return;
  const Life* awaited = nullptr;
  for (Slice& slice : slices) {
    if ((slice.cause != Cause::kInputWait && slice.cause != Cause::kSleep) || slice.chain.hops().empty()) continue;
    const Life* child = longest_during(slice, gap.end);
    if (child == nullptr) continue;
    const int64_t pid = trace_[slice.chain.last().thread].pid;
    const bool woken_by_child = pid == trace_[child->main].pid;
    if (!woken_by_child && slice.link.kind != Link::Kind::kNone && slice.cause == Cause::kInputWait) continue;
    // A thread that polls for the end oversleeps it.
    if (child != awaited && !mostly_within(slice, {child->start - kUnseen, child->end + kUnseen})) continue;
    awaited = child;
    const Cause cause = is_compiler_program(trace_[trace_[child->main].name]) ? Cause::kJitCompile : Cause::kInputWait;
    const Confidence confidence = slice.cause == Cause::kSleep ? Confidence::kMedium : slice.confidence;
    slice = {slice, cause, Basis::kChild, confidence, woken_by_child ? slice.chain : slice.chain.then({child->main})};
  }
}

}  // namespace gapscope
