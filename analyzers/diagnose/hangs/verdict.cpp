#include "analyzers/diagnose/hangs/verdict.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

using State = Standing::State;
using Verdict = Standstill::Verdict;

// The libraries of collectives and of multiprocessing listen too, but only on threads of their own.
bool serves(const IndexedTrace& index, const Standing& standing) {
  const Thread& thread = index.trace[standing.hop.thread];
  if (stands_in(index.trace, standing, {"zmq/utils/garbage.py:*"})) return false;
  if (stands_in(index.trace, standing,
                {"grpc/*_server.py:*", "zmq/*", "uvloop/*", "uvicorn/*", "ray/_private/worker.py:main_loop"}))
    return true;
  if (standing.tie(Tie::Kind::kCaller) == nullptr ||
      stands_in(index.trace, standing, {"multiprocessing/resource_sharer.py:*", "multiprocessing/managers.py:*"}))
    return false;
  return standing.python != StackId::kNone || thread.tid == thread.pid ||
         index.names.process(thread.pid).language != Language::kPython;
}

bool job_serves(const IndexedTrace& index, Trails& trails) {
  for (const ThreadId id : thread_ids(index.trace)) {
    const Standing& standing = trails.standing(id);
    // A notebook listens for its next cell, which is no reason for this one to wait.
    if (only_runs_notebook(index.trace, standing)) {
      if (index.trace[id].tid == index.trace[id].pid) return true;
    } else if (serves(index, standing)) {
      return true;
    }
  }
  return false;
}

// Whether the launching thread has asked for something, as opposed to being ready for whatever comes.
bool is_needed(const Trace& trace, const Trail& trail) {
  return std::ranges::any_of(trail.stops, [&](const Trail::Stop& stop) {
    return (stop.onward && (stop.onward->is_lock() || stop.onward->kind == Tie::Kind::kReader)) ||
           stands_in(trace, stop,
                     {"torch/utils/data/dataloader.py:*", "concurrent/futures/_base.py:result",
                      "multiprocessing/pool.py:get", "multiprocessing/pool.py:next"});
  });
}

bool has_waited_longer(const Trace& trace, const Hop& hop, const Interval& quiet) {
  return std::ranges::any_of(trace[hop.thread].os_calls, [&](const OsCall& call) {
    return call.name == hop.call && call.path == hop.path && call.start > trace.devices.front().work.front().start &&
           call.end < quiet.start && call.length() > quiet.length();
  });
}

// A kernel is endless only if it has run far longer than any before it.
Verdict verdict_on_kernel(const Trace& trace, const Device& device, const Interval& quiet) {
  constexpr Ns kShortestEndless = 4 * kSecond;
  constexpr Ns kTimesAsLong = 10;
  const Ns longest = std::ranges::max(device.work, {}, &GpuWork::length).length();
  return !trace.estimated && quiet.length() >= std::max(kShortestEndless, kTimesAsLong * longest) ? Verdict::kHung
                                                                                                  : Verdict::kAtWork;
}

Cause cause_of_call(const Names& names, const Hop& hop) {
  const bool on_file = names.file_of(OsCall{{}, hop.call, hop.stack, hop.path}) == FileKind::kOrdinary;
  switch (names.syscall_of(hop.call)) {
    case Syscall::kFile: return Cause::kFileIo;
    case Syscall::kRead: return on_file ? Cause::kFileIo : Cause::kInputWait;
    case Syscall::kWrite: return on_file ? Cause::kFileIo : Cause::kOutputWait;
    case Syscall::kSend: return Cause::kOutputWait;
    case Syscall::kReceive:
    case Syscall::kPoll:
    case Syscall::kChildWait: return Cause::kInputWait;
    case Syscall::kMemory: return Cause::kPageFaults;
    case Syscall::kIoctl: return Cause::kDriverCall;
    default: return waits_for_thread(names.syscall_of(hop.call)) ? Cause::kLockWait : Cause::kUnknown;
  }
}

Cause cause_of_far_end(const IndexedTrace& index, const Standing& end) {
  switch (end.state) {
    case State::kStopped: return Cause::kProcessStopped;
    case State::kDead: return Cause::kInputWait;
    case State::kSpinning: return Cause::kHostCompute;
    case State::kSleeping: return Cause::kSleep;
    case State::kBlocked:
      return stands_in(index.trace, end, {"queue.py:get", "*/queues.py:get"}) ? Cause::kInputWait
                                                                              : cause_of_call(index.names, end.hop);
    default: return Cause::kUnknown;
  }
}

}  // namespace

bool is_in_collective(const IndexedTrace& index, const Standstill::Launcher& launcher) {
  const auto& unended = launcher.device->unended;
  const Standing& first = launcher.trail.stops.front();
  return unended ? unended->is_collective
                 : first.state == State::kBlocked &&
                       stands_in(index.trace, first,
                                 {"torch/distributed/distributed_c10d.py:*", "torch/distributed/rendezvous.py:*"});
}

Verdict verdict_on(const IndexedTrace& index, Trails& trails, const Standstill::Launcher& launcher,
                   const Interval& quiet, bool awaited) {
  const Trail& trail = launcher.trail;
  if (launcher.in_collective || trail.cycle_start) return Verdict::kHung;
  if (launcher.device->unended) return verdict_on_kernel(index.trace, *launcher.device, quiet);
  const Standing& end = trail.far_end();
  const bool needed = awaited || is_needed(index.trace, trail);
  switch (end.state) {
    case State::kUnseen: return awaited ? Verdict::kHung : Verdict::kUnclear;
    case State::kAtWork:
    case State::kAwaitsGpu: return Verdict::kAtWork;
    case State::kSleeping:
      if (needed) return Verdict::kHung;
      return end.retries && job_serves(index, trails) ? Verdict::kIdle : Verdict::kSleeping;
    case State::kBlocked: break;
    default: return Verdict::kHung;
  }
  if (has_waited_longer(index.trace, end.hop, quiet)) return Verdict::kUnclear;
  if (needed || !waits_for_work(index, end)) return Verdict::kHung;
  if (end.tie(Tie::Kind::kCaller) != nullptr || index.names.syscall_of(end.hop.call) == Syscall::kSuspend ||
      job_serves(index, trails))
    return Verdict::kIdle;
  const bool waits_for_timer =
      index.names.is_timed(OsCall{{}, end.hop.call}) || stands_in(index.trace, end, {"asyncio/tasks.py:sleep"});
  return end.retries || waits_for_timer ? Verdict::kSleeping : Verdict::kHung;
}

Slice blame_for_hang(const IndexedTrace& index, const Standstill& hang) {
  const Trail& trail = hang.trail();
  Slice slice{hang.quiet, Cause::kCollectiveWait, Basis::kStandstill};
  const auto waiting = std::ranges::find_if(hang.launchers, &Standstill::Launcher::in_collective);
  if (waiting != hang.launchers.end()) {
    slice.chain.add(waiting->trail.stops.front().hop);
    const bool all_entered = hang.launchers[hang.telling].in_collective;
    if (!all_entered) slice.chain.add(trail.stops.front().hop);
    if (all_entered || trail.far_end().state == State::kUnseen) slice.confidence = Confidence::kMedium;
    return slice;
  }
  bool as_input = false;
  for (const Trail::Stop& stop : trail.stops) {
    if (!slice.chain.full() || &stop == &trail.far_end()) slice.chain.add(stop.hop);
    if (&stop == &trail.far_end()) break;
    as_input = as_input || (stop.onward && stop.onward->kind == Tie::Kind::kWriter) ||
               stands_in(index.trace, stop, {"torch/utils/data/dataloader.py:*"});
    if (!stop.onward) slice.confidence = Confidence::kMedium;
  }
  slice.doing =
      hang.launchers[hang.telling].device->unended ? Cause::kUnknown : cause_of_far_end(index, trail.far_end());
  slice.cause = trail.cycle_start                                             ? Cause::kDeadlock
                : as_input && may_rename(Renamer::kAwaitedWork, *slice.doing) ? Cause::kInputWait
                                                                              : *slice.doing;
  // A loop may yet end, and a wait that nobody is seen to end may be ended from outside.
  const bool in_doubt = trail.far_end().state == State::kSpinning || trail.far_end().state == State::kSleeping ||
                        slice.cause == Cause::kUnknown ||
                        (trail.stops.size() == 1 && !trail.cycle_start && trail.far_end().state == State::kBlocked);
  if (in_doubt) slice.confidence = Confidence::kMedium;
  return slice;
}

}  // namespace gapscope
