#include "analyzers/diagnose/index/children.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// A process is in the trace only from a little after its fork to a little before its end.
constexpr Ns kUnseen = 3 * kMs;
// A parent that reads a child's output goes on as soon as it arrives, while the child is still exiting.
constexpr Ns kExiting = 3 * kMs;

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
Interval between_cuda_calls(const Thread& thread, const Interval& wait) {
  const auto next = std::ranges::lower_bound(thread.cuda_calls, wait.start, {}, &CudaCall::start);
  return {next == thread.cuda_calls.begin() ? wait.start - kUnseen : next[-1].start,
          next == thread.cuda_calls.end() ? kForever : next->end};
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

std::optional<Wake> Children::filling(const Wait& wait, const Chain& waiting) const {
  const Chain waiters = waiting.then({wait.thread});
  const Interval quiet = between_cuda_calls(trace_[waiters.hops().front().thread], wait);
  const auto waits_itself = [&](const Life& life) {
    return std::ranges::any_of(waiters.hops(),
                               [&](const Hop& hop) { return trace_[hop.thread].pid == trace_[life.main].pid; });
  };
  const Life* longest = nullptr;
  for (auto life = std::ranges::lower_bound(lives_, quiet.start, {}, &Life::start);
       life != lives_.end() && life->start < wait.end; ++life) {
    if (life->end - kExiting > quiet.end || life->end + kUnseen <= wait.start || waits_itself(*life)) continue;
    if (longest == nullptr || overlap(*life, wait) > overlap(*longest, wait)) longest = &*life;
  }
  if (longest == nullptr) return std::nullopt;
  // Counted from the child's start, since a thread that polls for its end oversleeps it.
  const Interval awaited{std::min(longest->start, wait.start), wait.end};
  if (!mostly_within(awaited, {longest->start - kUnseen, longest->end + kUnseen})) return std::nullopt;
  return Wake{longest->main, longest->end, {Link::Kind::kChild}};
}

}  // namespace gapscope
