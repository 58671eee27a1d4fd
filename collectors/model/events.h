// The kinds of event that a trace holds. There are millions of each, so their size matters.
#pragma once

#include <cstdint>

#include "collectors/model/interval.h"
#include "collectors/model/stacks.h"
#include "collectors/model/strings.h"

namespace gapscope {

// Indexes into Trace::threads and Trace::streams.
enum class ThreadId : uint32_t { kNone = UINT32_MAX };
enum class StreamId : uint32_t {};

enum class WorkKind : uint8_t { kKernel, kCopy, kMemset, kGraph, kMigration };
enum class Direction : uint8_t { kNone, kToDevice, kToHost, kOnDevice };

struct GpuWork : Interval {
  static constexpr uint64_t kLargestSize = (uint64_t{1} << 46) - 1;
  static constexpr size_t kMostInstances = 1 << 12;

  uint64_t size : 46 = 0;  // bytes of a copy or memset; threads of a kernel; 0 if not known
  Direction direction : 2 = Direction::kNone;
  WorkKind kind : 3 = WorkKind::kKernel;
  bool pageable : 1 = false;   // a copy to or from host memory that is not pinned
  uint16_t instance : 12 = 0;  // among the kernels that share this name, as those of one template do
  StringId name{};
  StreamId stream{};
  // The call that queued it: threads[launcher].cuda_calls[launch].
  // Collectors put the correlation id (0 for none) in `launch`; TraceBuilder::finish resolves it.
  ThreadId launcher = ThreadId::kNone;
  uint32_t launch = 0;

  bool computes() const { return kind == WorkKind::kKernel || kind == WorkKind::kGraph; }
};
static_assert(sizeof(GpuWork) == 40);

struct KernelName {
  StringId name{};
  uint16_t instance = 0;

  static KernelName of(const GpuWork& work) { return {work.name, work.instance}; }
  void give_to(GpuWork& work) const {
    work.name = name;
    work.instance = instance;
  }
  auto operator<=>(const KernelName&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A stretch in which, as the source states, queued work could not run.
struct Hold : Interval {
  enum class Kind : uint8_t { kHostFunction, kOtherContext };
  Kind kind = Kind::kHostFunction;
  ThreadId thread = ThreadId::kNone;  // that ran the function, if known
};

// A call to the CUDA (or HIP) runtime or driver.
struct CudaCall : Interval {
  StringId name{};  // without version suffixes
  uint32_t correlation = 0;
};

// A call to libc.
struct OsCall : Interval {
  StringId name{};
  StackId stack{};
  StringId path{};  // as /proc/PID/fd spells it: "/data/out.bin", "pipe:[12]", "socket:[34]"
};

// What the source knows of one wait: who ended it, or holds what it is for. The thread may be of any process.
struct WaitEdge : Interval {
  enum class Kind : uint8_t {
    kWoken,
    kUnlocked,  // by the holder of a lock
    kStarted,   // the wait is the time before this thread existed
  };
  Kind kind = Kind::kWoken;
  ThreadId by = ThreadId::kNone;  // nobody, if the wait timed out
  uint64_t object = 0;            // the same for all waits on one lock, pipe or the like; 0 if not known
};

// Whom a thread was seen to wait for, at one moment. Several at one moment are alternatives.
struct Tie {
  enum class Kind : uint8_t {
    kHolder,        // of a lock that states its owner
    kLikelyHolder,  // of one that does not
    kNoHolder,      // of a lock that no thread is seen to hold
    kForkedHolder,  // the same, in a process that got the lock by a fork
    kGilHolder,
    kEnd,     // of a thread or a child
    kWriter,  // it has the other end of a pipe or socket
    kReader,
    kDeadChild,
    kCaller,  // nobody in the job: it listens on a socket, or reads a terminal
  };
  Ns time = 0;
  Kind kind = Kind::kHolder;
  ThreadId other = ThreadId::kNone;  // the first thread, if only the process is known
  uint32_t status = 0;               // of a dead child, as waitpid gives it

  bool is_lock() const { return kind <= Kind::kGilHolder; }
  bool is_stream() const { return kind == Kind::kWriter || kind == Kind::kReader; }
};

enum class OffCpuReason : uint8_t { kUnknown, kBlocked, kPreempted };

struct OffCpu : Interval {
  int16_t cpu_left = -1;
  int16_t cpu_resumed = -1;
  OffCpuReason reason = OffCpuReason::kUnknown;
};

// Where a thread was while it ran in user mode.
struct Sample {
  Ns time = 0;
  StackId stack{};
  bool asleep = false;   // only while a collector is at work: the stack then goes to the call
  bool repeats = false;  // all registers are as in an earlier one
};

// A sample of a thread's stack, whether it was on the CPU or off it. A call has the stack that was seen during it,
// which spares millions of CUDA calls a field that few of them would use.
struct Sighting : Interval {
  StackId stack{};
};

enum class RangeKind : uint8_t {
  kAnnotation,  // NVTX or record_function: the program's own words
  kOperator,    // a framework's operator, such as aten::item
  kPythonCall,
};

// Unlike the other events, ranges nest.
struct Range : Interval {
  StringId name{};
  RangeKind kind : 2 = RangeKind::kAnnotation;
  // Of a Python call. Collectors give its own frame; TraceBuilder::finish puts that on top of its callers'.
  StackId stack : 30 = StackId::kNone;
};
static_assert(sizeof(Range) == 24);

enum class PauseKind : uint8_t {
  kCollection,
  kGilWait,

  kStopped,
  kThrottled,
  kPageFaults,
  kDiskFaults,  // page faults that read a mapped file
  kModuleLoad,
  kJitCompile,
  kProfiler,
  kLostRecords,
  kLaunching,  // the GPU is estimated to run dry between launches that are too quick to be seen
};

// A stretch whose nature the source states outright, so that it need not be inferred.
struct Pause : Interval {
  PauseKind kind = PauseKind::kProfiler;
  StringId name{};                   // detail for the reader, such as "generation 2"
  ThreadId actor = ThreadId::kNone;  // the thread that made it, if not the one that suffered it
};

// What the program itself says it was doing, in a log beside the trace.
struct LoggedEvent : Interval {
  StringId name{};
  StringId cause{};                   // a cause's id, if the log gives one
  ThreadId thread = ThreadId::kNone;  // if the log gives one
};

// The communicator in which the collective kernel at this time and on this stream ran.
struct Membership : Interval {
  StreamId stream{};
  StringId group{};  // the same text on all its ranks
};

}  // namespace gapscope
