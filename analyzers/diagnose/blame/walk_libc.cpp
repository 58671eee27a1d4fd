// A thread inside a libc call.
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/blame/scheduling.h"
#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {
namespace {

bool is_stream(std::string_view path) {
  const bool device = path.starts_with("/dev/") && !path.starts_with("/dev/shm") && !path.starts_with("/dev/nvme") &&
                      !path.starts_with("/dev/sd");
  return device || path.starts_with("pipe:") || path.starts_with("socket:") || path.starts_with("anon_inode:");
}

// Files are opened, sized or sought just before they are read; pipes are not.
bool follows_file_call(const Thread& thread, const Names& names, const OsCall& read) {
  const auto before = overlapping(thread.os_calls, {read.start - kMs, read.start});
  return std::any_of(before.begin(), before.end(), [&](const OsCall& call) { return names[call] == Syscall::kFile; });
}

}  // namespace

// Such a call says less than what the scheduler shows meanwhile, so it never reaches in_os_call().
bool HostWalk::is_incidental(const OsCall& call) const {
  const Syscall kind = names_[call];
  if (kind == Syscall::kYield) return call.length() < kMs || mostly_within(call, thread().scheduling_known);
  return wakes_thread(kind) || (kind == Syscall::kOther && call.length() < kBrief);
}

void HostWalk::in_os_call(const OsCall& call, const Interval& part) const {
  const auto is = [&](Cause cause, Confidence confidence = Confidence::kHigh) -> Slice& {
    return emit(part, cause, Basis::kInCall, confidence, hop(call));
  };
  const StackTraits& stack = names_[call.stack];
  if (stack.doing == Code::kCollector) {
    const auto wake = waits_for_thread(names_[call]) ? index_.wakers.find({call, id_, &call}, waiting_) : std::nullopt;
    emit(part, Cause::kGcPause, Basis::kParked, Confidence::kHigh, hop(call), wake ? wake->thread : ThreadId::kNone);
    return;
  }
  if (stack.doing == Code::kCompiler) {
    is(Cause::kJitCompile);
    return;
  }
  // The driver waits for the GPU like this, to wake a blocked thread or to run a host function.
  const bool by_driver = names_[id_] == Role::kDriver || trace_[call.path].starts_with("/dev/nvidia");
  if (names_[call] == Syscall::kPoll && by_driver) {
    const Hop launcher = waiting_.hops().empty() ? hop(call) : waiting_.hops().front();
    slices_.push_back({part, Cause::kSyncRoundtrip, Basis::kShortSteps, confidence_, Chain().then(launcher)});
    return;
  }
  switch (names_[call]) {
    case Syscall::kFile: is(Cause::kFileIo); break;
    case Syscall::kWrite:
      is(Cause::kFileIo, is_stream(trace_[call.path]) ? Confidence::kMedium : Confidence::kHigh);
      break;
    case Syscall::kSend: is(Cause::kFileIo, Confidence::kMedium); break;
    case Syscall::kRead: in_read(call, part); break;
    case Syscall::kReceive:
    case Syscall::kPoll:
    case Syscall::kChildWait: awaiting_input(call, part, Basis::kInCall, Confidence::kHigh); break;
    case Syscall::kSleep: is(Cause::kSleep).unwoken = call; break;
    case Syscall::kLock:
    case Syscall::kCondition:
    case Syscall::kSemaphore:
    case Syscall::kSuspend: in_thread_wait(call, part); break;
    case Syscall::kMemory: is(Cause::kPageFaults); break;
    case Syscall::kLoadLibrary: is(Cause::kModuleLoad); break;
    case Syscall::kIoctl:
      // Not every driver call is traced as a CUDA call. Any other device that blocks is a source of data.
      if (stack.caller == Code::kDriver || trace_[call.path].starts_with("/dev/nvidia")) {
        is(Cause::kDriverCall);
      } else if (call.stack != StackId::kNone) {
        awaiting_input(call, part, Basis::kInCall, Confidence::kMedium);
      }
      break;
    case Syscall::kSpawn: is(Cause::kHostCompute); break;
    case Syscall::kYield:
      // It returns at once unless another task takes the CPU.
      is(Cause::kPreempted, Confidence::kMedium);
      break;
    case Syscall::kOther: is(Cause::kUnknown, Confidence::kLow); break;
    case Syscall::kWake:
    case Syscall::kPost: break;
  }
}

// Without a path, a read is known by how it sleeps: a file's copies from the page cache or sleeps briefly for each
// batch of blocks, and a pipe's sleeps until someone writes.
void HostWalk::in_read(const OsCall& call, const Interval& part) const {
  const std::string& path = trace_[call.path];
  const auto is_file = [&](Confidence confidence) {
    emit(part, Cause::kFileIo, Basis::kInCall, confidence, hop(call));
  };
  if (is_stream(path)) return awaiting_input(call, part, Basis::kInCall, Confidence::kHigh);
  if (!path.empty()) return is_file(Confidence::kHigh);

  const bool watched = mostly_within(call, thread().scheduling_known);
  const auto sleeps = overlapping(thread().off_cpu, call);
  const Ns on_cpu = time_on_cpu(thread(), call);
  const bool copies =
      watched ? on_cpu * 3 > call.length() * 2 || on_cpu > std::max(kMs, call.length() / 8) : call.length() < kBrief;
  if (copies) return is_file(Confidence::kMedium);
  const bool in_batches = sleeps.size() >= 4 && call.length() < std::ssize(sleeps) * 2 * kMs;
  if ((in_batches || follows_file_call(thread(), names_, call)) && !index_.wakers.find({call, id_, &call}, waiting_)) {
    return is_file(in_batches ? Confidence::kHigh : Confidence::kMedium);
  }
  awaiting_input(call, part, Basis::kBlockedRead, watched ? Confidence::kMedium : Confidence::kLow);
}

void HostWalk::awaiting_input(const OsCall& call, const Interval& part, Basis basis, Confidence confidence) const {
  const auto wake = call.length() >= 2 * kBrief ? index_.wakers.find({call, id_, &call}, waiting_) : std::nullopt;
  if (!wake) {
    emit(part, Cause::kInputWait, basis, confidence, hop(call)).unwoken = call;
    return;
  }
  const bool other_process = trace_[wake->thread].pid != thread().pid;
  emit(part, Cause::kInputWait, other_process ? Basis::kOtherProcess : Basis::kInCall,
       std::max(confidence, wake->confidence), hop(call), wake->thread)
      .link = wake->link;
}

void HostWalk::in_thread_wait(const OsCall& call, const Interval& part) const {
  if (part.length() < kBrief) return;
  // Python's own locks and queues use semaphores. Its one condition variable is the GIL's.
  if (names_[call] == Syscall::kCondition && names_[call.stack].caller == Code::kInterpreter) {
    emit(part, Cause::kGilWait, Basis::kInterpreterWait, Confidence::kHigh, hop(call), gil_holder(part));
    return;
  }
  const Wait wait{call, id_, &call};
  if (const auto wake = index_.wakers.find(wait, waiting_)) return follow(wait, part, *wake);
  if (names_.is_timed(call) && names_[call] != Syscall::kLock) {
    emit(part, Cause::kSleep, Basis::kNobodyWoke, Confidence::kMedium, hop(call)).unwoken = call;
  } else {
    emit(part, Cause::kLockWait, Basis::kNobodyWoke, Confidence::kMedium, hop(call)).unwoken = call;
  }
}

void HostWalk::follow(const Wait& wait, const Interval& part, const Wake& wake) const {
  if (trace_[wake.thread].pid != thread().pid) {
    const Confidence confidence = wait.call != nullptr ? wake.confidence : Confidence::kMedium;
    emit(part, Cause::kInputWait, Basis::kOtherProcess, confidence, hop(wait), wake.thread).link = wake.link;
    return;
  }
  const size_t first = slices_.size();
  hand_over(part, hop(wait), wake);

  // If the others stood still with us while the waker computed, the world was stopped.
  const auto computes = [&](const Slice& slice) {
    return slice.cause == Cause::kHostCompute || slice.cause == Cause::kPageFaults;
  };
  const auto followed = std::span(slices_).subspan(first);
  const bool plain_lock = wait.call != nullptr && names_[*wait.call] == Syscall::kLock;
  if (plain_lock || wait.length() < kMs || std::none_of(followed.begin(), followed.end(), computes)) return;
  if (!may_stop_the_world(wake.thread, wait)) return;
  const int fellows = count_fellow_waiters(trace_, names_, wait, wake.thread);
  // With a single fellow, a longer chain is more likely a pipeline.
  const bool direct = followed.front().chain.last().thread == wake.thread;
  if (fellows < (direct ? 1 : 2)) return;
  for (Slice& slice : followed) {
    if (!computes(slice)) continue;
    slice.cause = Cause::kGcPause;
    slice.basis = Basis::kStoppedTogether;
    slice.confidence = fellows >= 2 ? wake.confidence : Confidence::kMedium;
  }
}

ThreadId HostWalk::gil_holder(const Interval& part) const {
  ThreadId holder = ThreadId::kNone;
  Ns longest = 0;
  for (const ThreadId other : thread_ids(trace_)) {
    if (other == id_ || trace_[other].pid != thread().pid) continue;
    Ns held = covered(trace_[other].gil_holds, part);
    for (const Sample& sample : samples_in(trace_[other], part)) {
      if (names_[sample.stack].caller == Code::kInterpreter) ++held;
    }
    if (held > longest) {
      longest = held;
      holder = other;
    }
  }
  return holder != ThreadId::kNone ? holder : busiest_other_thread(trace_, names_, id_, part);
}

}  // namespace gapscope
