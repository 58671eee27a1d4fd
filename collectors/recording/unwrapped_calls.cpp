#include "collectors/recording/unwrapped_calls.h"

#include "collectors/support/shares.h"

namespace gapscope::recording {
namespace {

// Looks are about this far apart, so a call reaches half as far beyond them.
constexpr Ns kBetweenLooks = kMs;
// Most short calls fall between two looks. Between two that were seen this close together, all sleeps that perf
// shows are such calls.
constexpr Ns kSameLoop = 50 * kMs;

Interval around(const Thread& thread, const SeenCall& call) {
  const OffCpu* off = event_at(thread.off_cpu, call.start);
  if (off != nullptr && off->reason == OffCpuReason::kBlocked && off->cpu_left >= 0) return hull(*off, call);
  // One that has been woken shows no change until it gets a CPU.
  const OffCpu* queued = event_at(thread.off_cpu, call.end);
  const bool was_woken = queued != nullptr && queued->reason == OffCpuReason::kPreempted;
  return {call.start - kBetweenLooks / 2, was_woken ? queued->start : call.end + kBetweenLooks / 2};
}

bool is_in_known_call(const Thread& thread, const Interval& time) {
  const Interval at_least_a_moment{time.start, time.end + 1};
  return is_most_of(covered(thread.os_calls, at_least_a_moment) + covered(thread.cuda_calls, at_least_a_moment),
                    time.length());
}

}  // namespace

void add_unwrapped_calls(Thread& thread, std::vector<SeenCall> seen, Ns end) {
  std::ranges::sort(seen, {}, &SeenCall::start);
  std::erase_if(seen, [&](const SeenCall& call) { return is_in_known_call(thread, call); });
  std::vector<OsCall> added;
  const auto add = [&](OsCall call, const Interval& time) {
    // It takes only what is free, between the calls on either side.
    const Ns moment = std::clamp(call.start, time.start, std::max(time.start, time.end - 1));
    const auto next = std::ranges::upper_bound(thread.os_calls, moment, {}, &OsCall::start);
    const Ns free_from = std::max(next != thread.os_calls.begin() ? next[-1].end : -kForever,
                                  added.empty() ? -kForever : added.back().end);
    static_cast<Interval&>(call) = intersect(time, {free_from, next != thread.os_calls.end() ? next->start : kForever});
    if (!call.empty()) added.push_back(call);
  };
  for (const SeenCall& call : seen) {
    const Interval time = around(thread, call);
    if (!added.empty() && added.back().name == call.name && time.start - added.back().end < kSameLoop) {
      for (const OffCpu& off : overlapping(thread.off_cpu, {added.back().end + 1, time.start - 1})) {
        if (off.reason == OffCpuReason::kBlocked && off.cpu_left >= 0 && !is_in_known_call(thread, off)) add(call, off);
      }
    }
    add(call, {time.start, call.unended ? end + 1 : std::min(time.end, end)});
  }
  const auto first_added = thread.os_calls.insert(thread.os_calls.end(), added.begin(), added.end());
  std::ranges::inplace_merge(thread.os_calls, first_added, {}, &OsCall::start);
}

void give_calls_their_stacks(Trace& trace) {
  for (Thread& thread : trace.threads) {
    for (const Sample& sample : thread.samples) {
      const OsCall* found = sample.asleep ? event_at(thread.os_calls, sample.time) : nullptr;
      if (found == nullptr || found->stack != StackId::kNone) continue;
      OsCall& call = thread.os_calls[found - thread.os_calls.data()];
      call.stack = sample.stack;
      const bool on_futex = trace[call.name].starts_with("futex");
      for (const Frame& frame : trace[sample.stack]) {
        const std::string& symbol = trace[frame.symbol];
        const std::string name = symbol.substr(std::min(symbol.find_first_not_of('_'), symbol.size()));
        // The outermost is the public one.
        if (on_futex && (name.starts_with("pthread_") || name.starts_with("sem_")))
          call.name = trace.strings.intern(name.substr(0, std::min(name.find('@'), name.rfind("_ex"))));
      }
    }
    std::erase_if(thread.samples, [](const Sample& sample) { return sample.asleep; });
  }
}

}  // namespace gapscope::recording
