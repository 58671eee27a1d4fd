// The records of a recording, with their fields in file order; docs/recording-format.md describes the encoding. Kinds
// and fields are only ever appended. Injected libraries use this header, so nothing in it allocates or throws.
#pragma once

#include <cstdint>
#include <string_view>

namespace gapscope::rec {

// What every record begins with. Times are CLOCK_MONOTONIC in nanoseconds.
struct Event {
  uint32_t pid = 0;
  uint32_t tid = 0;
  int64_t start = 0;
  int64_t end = 0;
};

// Links GPU work to its launch. A type of its own, because it is stored as a difference.
struct Correlation {
  uint32_t id = 0;
};

// The first record; `start` is when recording began, and `pid` is the program's.
struct Session : Event {
  static constexpr uint8_t kKind = 1;
  std::string_view version;
  uint64_t epoch = 0;          // the wall clock at `start`, in nanoseconds
  uint64_t sample_period = 0;  // 0 without perf
  bool from_outside = false;   // the job was running already, and has no probes
  bool of_block = false;       // it was running already, and has the CUPTI probe only
  void fields(auto&& visit) { visit(version, epoch, sample_period, from_outside, of_block); }
};

// The recorder finished in good order at `end`.
struct Finish : Event {
  static constexpr uint8_t kKind = 2;
  bool program_runs_on = false;
  void fields(auto&& visit) { visit(program_runs_on); }
};

// Defines a text that later records name by id.
struct Text : Event {
  static constexpr uint8_t kKind = 3;
  uint32_t id = 0;
  std::string_view text;
  void fields(auto&& visit) { visit(id, text); }
};

// The integers `rank` and `world_size` give the place in a job.
struct MachineFact : Event {
  static constexpr uint8_t kKind = 4;
  enum class Type : uint8_t { kText, kBool, kInteger, kReal };
  std::string_view key;
  Type type = Type::kText;
  std::string_view text;
  uint64_t bits = 0;  // of the number
  void fields(auto&& visit) { visit(key, type, text, bits); }
};

// A sentence about something that could not be recorded.
struct Note : Event {
  static constexpr uint8_t kKind = 5;
  std::string_view text;
  void fields(auto&& visit) { visit(text); }
};

// A binary that stacks point into. Size and time of change tell whether a file is still the one that ran.
struct Module : Event {
  static constexpr uint8_t kKind = 6;
  uint32_t id = 0;
  std::string_view path;
  uint64_t size = 0;
  uint64_t changed = 0;  // in seconds
  void fields(auto&& visit) { visit(id, path, size, changed); }
};

// What lies at a file offset of a module. Inlined code has several, innermost first.
struct Symbol : Event {
  static constexpr uint8_t kKind = 7;
  uint32_t module = 0;
  uint64_t offset = 0;
  std::string_view function;
  std::string_view location;
  std::string_view source;  // the text of that line
  void fields(auto&& visit) { visit(module, offset, function, location, source); }
};

// A probe began or ended its work at `start`.
struct Watch : Event {
  static constexpr uint8_t kKind = 8;
  enum class What : uint8_t { kLibc, kCounters, kGpu, kGpuDone };
  What what = What::kLibc;
  void fields(auto&& visit) { visit(what); }
};

struct ThreadName : Event {
  static constexpr uint8_t kKind = 9;
  std::string_view name;
  bool by_python = false;  // and not the kernel's
  void fields(auto&& visit) { visit(name, by_python); }
};

// The GPU behind one process's device number.
struct Gpu : Event {
  static constexpr uint8_t kKind = 10;
  uint32_t device = 0;
  std::string_view uuid;  // 16 bytes
  std::string_view name;
  uint32_t copy_engines = 0;
  void fields(auto&& visit) { visit(device, uuid, name, copy_engines); }
};

// Several of type kGraph with one correlation are the nodes of one launch. Those in a conditional node have 0.
struct Work : Event {
  static constexpr uint8_t kKind = 11;
  enum class Type : uint8_t { kKernel, kMemset, kGraph, kCopyToDevice, kCopyToHost, kCopyOnDevice };
  Type type = Type::kKernel;
  uint32_t device = 0;
  uint32_t stream = 0;
  Correlation correlation;
  uint32_t name = 0;  // a Text; of kernels, and of the nodes of a graph that are collectives
  uint64_t size = 0;  // threads of a kernel, otherwise bytes
  bool pageable = false;
  bool untimed = false;  // it was launched, but its times were lost; `start` is when that was found
  bool overdue = false;  // it is untimed since it had not finished by `start`; then only its name is known, if that
  void fields(auto&& visit) { visit(type, device, stream, correlation, name, size, pageable, untimed, overdue); }
};

struct ApiCall : Event {
  static constexpr uint8_t kKind = 12;
  uint32_t name = 0;  // a Text
  Correlation correlation;
  bool failed = false;
  void fields(auto&& visit) { visit(name, correlation, failed); }
};

// The file name of the module whose frames top the stack of each LibcCall.
constexpr const char* kInterposerLibrary = "libgapscope_preload.so";

// One slow call, or a dense run of fast ones that is named after its last.
struct LibcCall : Event {
  static constexpr uint8_t kKind = 13;
  enum class Nature : uint8_t { kWorks, kWaits, kWaitsForGil };
  enum class Ending : uint8_t { kUnknown, kTimedOut, kUnlocked };
  std::string_view name;
  std::string_view path;
  Nature nature = Nature::kWorks;
  uint32_t waker = 0;
  uint64_t between = 0;  // of a run: the time that was not spent in its calls
  // In a file: pairs of module and file offset. On the way to the supervisor: 64-bit addresses.
  std::string_view stack;
  uint32_t waker_pid = 0;  // 0 for the same process
  Ending ending = Ending::kUnknown;
  uint64_t object = 0;  // what was waited on, as a number that all waits on it share
  void fields(auto&& visit) { visit(name, path, nature, waker, between, stack, waker_pid, ending, object); }
};

struct Annotation : Event {
  static constexpr uint8_t kKind = 14;
  std::string_view name;
  bool open = false;  // it holds until a record with the same start says otherwise
  void fields(auto&& visit) { visit(name, open); }
};

struct Hold : Event {
  static constexpr uint8_t kKind = 15;
  enum class Why : uint8_t {
    kGilCollection,    // holds its own thread, and those that wait for the GIL
    kWorldCollection,  // holds the process
    kStopped,
    kThrottled,  // pid 0 stands for every process
    kModuleLoad,
    kJitCompile,
    kProfiler,
    kDiskFaults,
  };
  Why why = Why::kProfiler;
  std::string_view detail;
  void fields(auto&& visit) { visit(why, detail); }
};

// A thread was off the CPU, by perf.
struct Switch : Event {
  static constexpr uint8_t kKind = 16;
  bool preempted = false;
  uint32_t cpu_left = 0;
  uint32_t cpu_resumed = 0;
  void fields(auto&& visit) { visit(preempted, cpu_left, cpu_resumed); }
};

struct CpuSample : Event {
  static constexpr uint8_t kKind = 17;
  std::string_view stack;  // as in LibcCall
  void fields(auto&& visit) { visit(stack); }
};

// A thread faulted quickly, by perf.
struct Faults : Event {
  static constexpr uint8_t kKind = 18;
  uint32_t count = 0;
  void fields(auto&& visit) { visit(count); }
};

// Without perf: how a thread's counters had moved at `end`, since they last moved at `start`.
struct Usage : Event {
  static constexpr uint8_t kKind = 19;
  uint64_t unseen = 0;  // they were last read this long before `end`, and had not moved
  uint64_t ran = 0;
  uint64_t queued = 0;  // time spent waiting for a CPU
  uint64_t faults = 0;
  uint64_t user_ticks = 0;
  uint64_t system_ticks = 0;
  void fields(auto&& visit) { visit(unseen, ran, queued, faults, user_ticks, system_ticks); }
};

struct Reading : Event {
  static constexpr uint8_t kKind = 20;
  std::string_view name;
  std::string_view unit;
  uint64_t thousandths = 0;
  void fields(auto&& visit) { visit(name, unit, thousandths); }
};

// Records are missing between `start` and `end`; pid 0 stands for every process.
struct Lost : Event {
  static constexpr uint8_t kKind = 21;
  enum class What : uint8_t { kAny, kGpu, kScheduling };
  What what = What::kAny;
  uint64_t count = 0;
  void fields(auto&& visit) { visit(what, count); }
};

// All that the flight recorder kept of a stretch.
struct Total : Event {
  static constexpr uint8_t kKind = 22;
  uint32_t device = 0;
  uint64_t busy = 0;
  void fields(auto&& visit) { visit(device, busy); }
};

// Another thread of the process called pthread_create for this one at `start`.
struct Birth : Event {
  static constexpr uint8_t kKind = 23;
  uint32_t creator = 0;
  void fields(auto&& visit) { visit(creator); }
};

// Defines a line of Python that stacks name by id.
struct PythonLine : Event {
  static constexpr uint8_t kKind = 24;
  uint32_t id = 0;
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  bool forwards = false;  // the function takes *args and **kwargs
  void fields(auto&& visit) { visit(id, function, file, line, forwards); }
};

// The text of a PythonLine, where its file could be read.
struct SourceText : Event {
  static constexpr uint8_t kKind = 25;
  uint32_t line = 0;
  std::string_view text;
  bool in_open_loop = false;  // the innermost loop around it is a `while` that has no deadline
  void fields(auto&& visit) { visit(line, text, in_open_loop); }
};

// Defines a stack as a line on top of an earlier stack; 0 is the empty one.
struct PythonStack : Event {
  static constexpr uint8_t kKind = 26;
  uint32_t id = 0;
  uint32_t line = 0;
  uint32_t callers = 0;
  void fields(auto&& visit) { visit(id, line, callers); }
};

// The CPUs that a thread may run on, from `start` on.
struct Placement : Event {
  static constexpr uint8_t kKind = 27;
  uint32_t cpus = 0;  // how many
  void fields(auto&& visit) { visit(cpus); }
};

// A thread's Python stack, which was copied between `start` and `end`.
struct Look : Event {
  static constexpr uint8_t kKind = 28;
  uint32_t stack = 0;
  void fields(auto&& visit) { visit(stack); }
};

// A thread slept in one system call from the look at `start` to that at `end`. A long one is first written as open.
struct Blocked : Event {
  static constexpr uint8_t kKind = 29;
  std::string_view name;  // as libc calls it
  std::string_view path;
  bool open = false;    // it holds until a record with the same start says otherwise
  uint64_t object = 0;  // a futex's address
  void fields(auto&& visit) { visit(name, path, open, object); }
};

// A process's place in a distributed job.
struct Rank : Event {
  static constexpr uint8_t kKind = 30;
  uint32_t rank = 0;
  uint32_t world_size = 0;  // 0 if not known
  void fields(auto&& visit) { visit(rank, world_size); }
};

// The program did not end by itself: at `start` it was sent a signal that asks it to end, or it died of one.
struct Interruption : Event {
  static constexpr uint8_t kKind = 31;
  uint32_t signal = 0;
  void fields(auto&& visit) { visit(signal); }
};

// A thread's native stack at `start`, taken from outside.
struct NativeLook : Event {
  static constexpr uint8_t kKind = 32;
  std::string_view stack;  // as in LibcCall
  bool asleep = false;
  bool repeats = false;  // it runs, and all its registers are as at an earlier look
  bool stopped = false;  // it was stopped for this look
  void fields(auto&& visit) { visit(stack, asleep, repeats, stopped); }
};

// Whom a thread was waiting for at `start`. Several with one start are alternatives.
struct Awaits : Event {
  static constexpr uint8_t kKind = 33;
  enum class Whom : uint8_t {
    kHolder,        // of a lock that states its owner
    kLikelyHolder,  // of one that does not
    kNoHolder,      // of a lock that no thread is seen to hold
    kForkedHolder,  // the same, in a process that got the lock by a fork
    kGilHolder,
    kEnd,     // of a thread or a child
    kWriter,  // a process that has the other end of a pipe or socket
    kReader,
    kDeadChild,
    kCaller,  // nobody in the job: it listens on a socket, or reads a terminal
  };
  Whom whom = Whom::kHolder;
  uint32_t other_pid = 0;
  uint32_t other_tid = 0;  // 0 if only the process is known
  uint32_t status = 0;     // of a dead child, as waitpid gives it
  void fields(auto&& visit) { visit(whom, other_pid, other_tid, status); }
};

// The thread was seen to hold the GIL, which lies at these addresses.
struct GilHold : Event {
  static constexpr uint8_t kKind = 34;
  uint64_t address = 0;
  uint64_t size = 0;
  void fields(auto&& visit) { visit(address, size); }
};

// What NVML says of the GPU that a process uses, in percent of the time.
struct Utilisation : Event {
  static constexpr uint8_t kKind = 35;
  uint32_t kernels = 0;
  uint32_t memory = 0;
  void fields(auto&& visit) { visit(kernels, memory); }
};

// Where the thread keeps its open NVTX ranges. It goes from a probe to the writer, and into no file.
struct RangeStackPlace : Event {
  static constexpr uint8_t kKind = 36;
  uint64_t address = 0;
  void fields(auto&& visit) { visit(address); }
};

// The thread was the last of its process to launch, and that process launches nothing during this inspection.
struct Stalled : Event {
  static constexpr uint8_t kKind = 37;
  void fields(auto&& visit) { visit(); }
};

template <typename... Records>
struct Kinds {};
using AllKinds = Kinds<ApiCall, Work, Switch, Look, Blocked, PythonStack, PythonLine, SourceText, Placement, Annotation,
                       LibcCall, CpuSample, Usage, Faults, Hold, Reading, Lost, Total, Birth, Session, Finish, Text,
                       MachineFact, Note, Module, Symbol, Watch, ThreadName, Gpu, Rank, Interruption, NativeLook,
                       Awaits, GilHold, Utilisation, RangeStackPlace, Stalled>;

// Whether other records, or the reader, need it wherever in time it lies. A new kind of that sort must be added here.
template <typename Record>
constexpr bool kIsDefinition = Record::kKind <= Gpu::kKind || Record::kKind == Rank::kKind ||
                               Record::kKind == Interruption::kKind ||
                               (Record::kKind >= PythonLine::kKind && Record::kKind <= Placement::kKind);

}  // namespace gapscope::rec
