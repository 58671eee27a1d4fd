// A thread inside a libc call.
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// A yield that takes this long gave the CPU to another task.
constexpr Ns kLongYield = 1 * kMs;
// A read copies from the page cache if it is on the CPU for the first of these shares of its time, or for both a
// millisecond and the second share.
constexpr double kCopyingShare = 2.0 / 3;
constexpr double kLongCopyingShare = 0.125;
// A read from a disk sleeps for each batch of blocks, and a batch takes less than this.
constexpr ptrdiff_t kFewestBatches = 4;
constexpr Ns kLongestBatch = 2 * kMs;

// Files are opened, sized or sought just before they are read; pipes are not.
bool follows_file_call(const Thread& thread, const Names& names, const OsCall& read) {
  const auto before = overlapping(thread.os_calls, {read.start - kMs, read.start});
  return std::any_of(before.begin(), before.end(), [&](const OsCall& call) { return names[call] == Syscall::kFile; });
}

}  // namespace

// Such a call says less than what the scheduler shows meanwhile, so it never reaches in_os_call().
bool HostWalk::is_incidental(const OsCall& call) const {
  const Syscall kind = names_[call];
  if (kind == Syscall::kYield) return call.length() < kLongYield || mostly_within(call, thread().scheduling_known);
  return wakes_thread(kind) || (kind == Syscall::kOther && call.length() < kBrief);
}

void HostWalk::in_os_call(const OsCall& call, const Interval& part) const {
  const auto is = [&](Cause cause, Confidence confidence = Confidence::kHigh) {
    emit(part, cause, Basis::kInCall, confidence, hop(call));
  };
  const StackTraits& stack = names_[call.stack];
  if (stack.doing == Code::kCollector) {
    const auto wake = waits_for_thread(names_[call]) ? find({call, id_, &call}) : std::nullopt;
    emit(part, Cause::kGcPause, Basis::kParked, Confidence::kHigh, hop(call), wake ? wake->thread : ThreadId::kNone);
    return;
  }
  if (stack.doing == Code::kCompiler) {
    is(Cause::kJitCompile);
    return;
  }
  // The driver waits for the GPU like this, to wake a blocked thread or to run a host function.
  const bool by_driver = names_[id_] == Role::kDriver || names_.file_of(call) == FileKind::kGpu;
  if (names_[call] == Syscall::kPoll && by_driver) {
    const Hop launcher = waiting_.hops().empty() ? hop(call) : waiting_.hops().front();
    slices_.push_back({part, Cause::kSyncRoundtrip, Basis::kShortSteps, confidence_, Chain().then(launcher)});
    return;
  }
  switch (names_[call]) {
    case Syscall::kFile: is(Cause::kFileIo); break;
    case Syscall::kWrite:
      names_.file_of(call) == FileKind::kStream ? in_stream_write(call, part) : is(Cause::kFileIo);
      break;
    case Syscall::kSend: in_stream_write(call, part); break;
    case Syscall::kRead: in_read(call, part); break;
    case Syscall::kReceive:
    case Syscall::kPoll:
    case Syscall::kChildWait: awaiting_input(call, part, Basis::kInCall, Confidence::kHigh); break;
    case Syscall::kSleep: in_sleep(call, part); break;
    case Syscall::kLock:
    case Syscall::kFileLock:
    case Syscall::kCondition:
    case Syscall::kSemaphore:
    case Syscall::kSuspend: in_thread_wait(call, part); break;
    case Syscall::kMemory: is(Cause::kPageFaults); break;
    case Syscall::kLoadLibrary: is(Cause::kModuleLoad); break;
    case Syscall::kIoctl:
      // Not every driver call is traced as a CUDA call. Any other device that blocks is a source of data.
      if (stack.caller == Code::kDriver || names_.file_of(call) == FileKind::kGpu) {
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
  const FileKind file = names_.file_of(call);
  const auto is_file = [&](Confidence confidence) {
    emit(part, Cause::kFileIo, Basis::kInCall, confidence, hop(call));
  };
  if (file == FileKind::kStream || file == FileKind::kGpu)
    return awaiting_input(call, part, Basis::kInCall, Confidence::kHigh);
  if (file != FileKind::kUnknown) return is_file(Confidence::kHigh);

  const bool watched = mostly_within(call, thread().scheduling_known);
  const auto sleeps = overlapping(thread().off_cpu, call);
  const Ns on_cpu = time_on_cpu(thread(), call);
  const bool copies =
      watched ? on_cpu > kCopyingShare * call.length() || on_cpu > std::max<Ns>(kMs, kLongCopyingShare * call.length())
              : call.length() < kBrief;
  if (copies) return is_file(Confidence::kMedium);
  const bool in_batches = std::ssize(sleeps) >= kFewestBatches && call.length() < std::ssize(sleeps) * kLongestBatch;
  if ((in_batches || follows_file_call(thread(), names_, call)) && !find({call, id_, &call})) {
    return is_file(in_batches ? Confidence::kHigh : Confidence::kMedium);
  }
  awaiting_input(call, part, Basis::kBlockedRead, watched ? Confidence::kMedium : Confidence::kLow);
}

void HostWalk::awaiting_input(const OsCall& call, const Interval& part, Basis basis, Confidence confidence) const {
  const Wait wait{call, id_, &call};
  if (auto wake = call.length() >= kNoticeable ? find(wait) : std::nullopt) {
    wake->confidence = std::max(confidence, wake->confidence);
    return follow(wait, part, *wake);
  }
  emit(part, Cause::kInputWait, basis, confidence, hop(call)).unwoken = call;
}

void HostWalk::in_thread_wait(const OsCall& call, const Interval& part) const {
  if (part.length() < kBrief) return;
  // Python's own locks and queues use semaphores. Its one condition variable is the GIL's.
  if (names_[call] == Syscall::kCondition && names_[call.stack].caller == Code::kInterpreter) {
    emit(part, Cause::kGilWait, Basis::kInterpreterWait, Confidence::kHigh, hop(call),
         index_.waits.thread_behind({part, id_, &call, Awaited::kGil}));
    return;
  }
  const Wait wait{call, id_, &call};
  if (const auto wake = find(wait)) return follow(wait, part, *wake);
  if ((names_.is_timed(call) || index_.waits.timed_out(wait)) && names_[call] != Syscall::kLock) {
    emit(part, Cause::kSleep, Basis::kNobodyWoke, Confidence::kMedium, hop(call)).unwoken = call;
  } else {
    emit(part, Cause::kLockWait, Basis::kNobodyWoke, Confidence::kMedium, hop(call)).unwoken = call;
  }
}

void HostWalk::in_stream_write(const OsCall& call, const Interval& part) const {
  // One that does not block spends its time copying.
  if (mostly_within(call, thread().scheduling_known) ? mostly_on_cpu(thread(), call) : call.length() < kNoticeable) {
    emit(part, Cause::kFileIo, Basis::kInCall, Confidence::kMedium, hop(call));
  } else if (const auto reader = index_.waits.recorded({call, id_, &call}, waiting_)) {
    follow({call, id_, &call}, part, *reader);
  } else {
    emit(part, Cause::kOutputWait, Basis::kInCall, Confidence::kHigh, hop(call));
  }
}

void HostWalk::in_sleep(const OsCall& call, const Interval& part) const {
  const Wait wait{call, id_, &call};
  if (const auto polled = find(wait)) return follow(wait, part, *polled);
  emit(part, Cause::kSleep, Basis::kInCall, Confidence::kHigh, hop(call)).unwoken = call;
}

}  // namespace gapscope
