#include <algorithm>
#include <array>
#include <iterator>

#include "analyzers/causes/cause.h"

namespace gapscope {
namespace {

struct Entry {
  Cause cause;
  Topic topic;  // id, title, meaning, how it is recognised, look-alikes, fix
};

constexpr Entry kCatalogue[] = {
    {Cause::kFileIo,
     {"file_io", "File I/O",
      "A thread was opening, reading, writing, syncing or closing a file, and the launching thread either was that "
      "thread or waited for it. Closing and syncing can take tens of milliseconds, because they push buffered data to "
      "the disk or the network.",
      "The launching thread is in a file call during the gap, or its wait ends just as another thread's file call "
      "returns, gap after gap.",
      "A thread that writes during every gap but that nobody waits for is a bystander: its calls do not end when the "
      "gaps do. A read that blocks in one piece, with no path and no open nearby, is taken for a pipe or socket "
      "(input_wait).",
      "Move the file work to a thread that the launching thread never waits for, and hold no shared lock during it."}},
    {Cause::kGcPause,
     {"gc_pause", "Garbage collection",
      "A garbage collector, or any other stop-the-world pause, held the program's threads. A thread inside a CUDA call "
      "runs on, and is held as it returns.",
      "The trace states the collection; or a language runtime parked the thread while its collector ran; or several "
      "threads stop together and resume as the one thread that kept running, and made no CUDA call, finishes. That "
      "last sign is not used where the trace states Python's collections.",
      "A stop signal also halts the driver's own threads (process_stopped). Workers waiting at a barrier for one "
      "thread's serial section look the same as a collection. nsys does not record Python's collections: with a "
      "stripped interpreter they show as host_compute.",
      "Allocate less in the loop, choose a low-pause collector, or keep more work queued than the longest pause."}},
    {Cause::kGilWait,
     {"gil_wait", "Waiting for Python's GIL",
      "Another Python thread held the interpreter lock. The launching thread gives the lock up in nearly every CUDA "
      "call, and waits 5 ms by default each time to get it back.",
      "nsys's GIL ranges, or condition waits made by the interpreter itself. The culprit is the thread that ran "
      "meanwhile.",
      "Queues and threading.Lock wait on semaphores, and take on the activity of whoever releases them.",
      "Move the other thread's Python work into a process, or into code that releases the GIL. "
      "sys.setswitchinterval(0.0002) shortens each wait meanwhile."}},
    {Cause::kLockWait,
     {"lock_wait", "Waiting for a lock",
      "The launching thread waited for a lock, a condition or another thread, and the trace does not show whom. Where "
      "it does, the holder's activity is reported instead.",
      "A wait with no thread whose activity ends as the waiter resumes, or CPU samples in a spin lock.",
      "nsys records no unlocks, so a holder that computes and then goes on computing leaves no mark. A timed wait that "
      "nobody ends is a sleep.",
      "Find who holds the lock at that place in the code, and shorten what it does meanwhile."}},
    {Cause::kInputWait,
     {"input_wait", "Waiting for input",
      "No data had arrived from a pipe, socket, device or data loader. This idle time is real: the GPU had nothing to "
      "do, and faster launches or kernels would not help.",
      "The thread blocks in a receive, poll or read, or in a wait that another process ends.",
      "A read from a slow disk (file_io) blocks too; file paths settle it. A short receive timeout is rounded to the "
      "scheduler's tick (timer_tick).",
      "If the source can deliver faster, prefetch: more loader workers, a deeper queue, cheaper decoding. If data "
      "arrives at its own pace, nothing is wrong."}},
    {Cause::kSleep,
     {"sleep", "Sleep", "A thread slept, and the launching thread either was that thread or waited for it.",
      "A sleep call, or a timed wait that nobody ended, covers the gap.",
      "A thread that sleeps to pace or poll a source is really waiting for input. A sleep that ends on the scheduler's "
      "grid is timer_tick.",
      "Wait for the event itself, with a condition variable or a CUDA event, or queue the next work before sleeping. A "
      "sleep that paces the program on purpose needs no fix."}},
    {Cause::kTimerTick,
     {"timer_tick", "Wait rounded to the scheduler tick",
      "A short timeout was rounded up to the kernel's tick (jiffy), which is 1 to 10 ms. Socket timeouts are rounded "
      "like this; sleeps, poll and condition waits are not.",
      "Short waits that nobody woke end whole ticks apart, whenever they began. The tick is inferred from those ends.",
      "Preemption also falls on the tick's grid, but is no wait. A source with a steady rate gives ends that are "
      "always the same distance apart.",
      "Use a fine timer: ppoll, timerfd or clock_nanosleep in place of SO_RCVTIMEO and other tick-based timeouts."}},
    {Cause::kPreempted,
     {"preempted", "Preempted by another task",
      "The thread was ready to run, but the scheduler gave its CPU to another task.",
      "The thread leaves the CPU outside any blocking call, and another thread takes that very CPU; or, where the "
      "trace has no scheduling, a sched_yield takes a millisecond or more.",
      "A cgroup quota (cpu_throttled) looks the same, except that nobody takes the CPU. A blocking call that the "
      "profiler does not trace also shows as time off the CPU.",
      "Give the launching thread a core of its own (taskset, sched_setaffinity), or lower the other task's priority; "
      "and do not start more busy threads than there are cores."}},
    {Cause::kCpuThrottled,
     {"cpu_throttled", "Throttled by a CPU quota",
      "The process used up its cgroup's CPU quota, and the kernel held all its threads until the next period, 100 ms "
      "by default. Container CPU limits work like this.",
      "The trace states the throttling; or running threads leave their CPUs with nobody taking over, and return "
      "together or on the period's grid. nr_throttled in the cgroup's cpu.stat confirms it.",
      "Preemption by a task outside the trace. A stop signal also wakes the sleeping threads.",
      "Raise or remove the container's CPU limit, or use less CPU: fewer worker threads, and blocking in place of "
      "spinning waits."}},
    {Cause::kProcessStopped,
     {"process_stopped", "Process stopped",
      "The whole process was stopped, by SIGSTOP, a debugger, a sampling tool that attaches, or a cgroup freezer.",
      "Every thread, the sleeping ones and the driver's too, is switched at the same two moments, and none runs in "
      "between.",
      "A collector never stops the driver's threads, and one thread keeps running (gc_pause).",
      "Find what sends the signal: a job scheduler's suspend, a CPU limiter, a debugger, or py-spy without "
      "--nonblocking."}},
    {Cause::kHostCompute,
     {"host_compute", "Computing on the CPU",
      "A thread was busy in its own code, and the launching thread either was that thread or waited for it.",
      "The thread is on the CPU for half a millisecond or more between CUDA calls. CPU samples name the function.",
      "Few samples for the time mean that the kernel did the work (page_faults). Python's collections look like "
      "computing in a stripped interpreter. Microseconds between launches are launch_bound.",
      "Queue the next GPU work before computing, so that the two overlap; or make that code faster, or move it to "
      "another thread."}},
    {Cause::kPageFaults,
     {"page_faults", "Page faults and memory mapping",
      "A thread was busy in the operating system: touching fresh pages, or mapping and unmapping memory. Each large "
      "malloc and free in a loop does this.",
      "Time in mmap, munmap and their like, or time on the CPU with far fewer user-mode samples than its length calls "
      "for.",
      "Any system call that the profiler does not trace is kernel time too.",
      "Allocate large buffers once and reuse them, or keep freed memory in the process (MALLOC_MMAP_THRESHOLD_, "
      "MALLOC_TRIM_THRESHOLD_). Huge pages make the first touch cheaper."}},
    {Cause::kCudaAlloc,
     {"cuda_alloc", "CUDA allocation",
      "A thread was allocating, freeing or pinning memory through CUDA. These calls can take many milliseconds, and "
      "hold a driver lock that blocks launches on every thread.",
      "The launching thread is in such a call, or is held inside the driver while another thread is.",
      "cudaFree first waits for the GPU; only the time after the GPU has finished counts here.",
      "Allocate once, before the loop, and reuse the buffers; or use a pool (cudaMallocAsync with a release "
      "threshold)."}},
    {Cause::kModuleLoad,
     {"module_load", "Loading code",
      "CUDA or the dynamic linker was loading code. By default CUDA loads each kernel at its first launch.",
      "A module or library load, a lazy-loading record, or a slow first launch of a kernel.",
      "Compiling before the load is jit_compile. A launch that is slow every time is driver_call.",
      "Run each kernel once before the timed part, or set CUDA_MODULE_LOADING=EAGER."}},
    {Cause::kJitCompile,
     {"jit_compile", "Compiling at run time",
      "A thread was compiling GPU code, with NVRTC, the driver's PTX compiler, Triton, XLA or the like.",
      "CPU samples in a compiler's library, a compile or link call, a compiler's range or process, or the use of "
      "torch.compile's cache.",
      "Without samples it shows as host_compute followed by a module load.",
      "Compile before the loop and keep the cache between runs; avoid new shapes or constants that force recompiling; "
      "build for this GPU's architecture."}},
    {Cause::kDriverCall,
     {"driver_call", "A slow driver call",
      "A CUDA call other than an allocation or a load took long, on the launching thread or on one that held the "
      "driver's lock.",
      "The call covers the gap, and no other explanation fits.",
      "A launch also blocks when the queue is full, but then the GPU is busy. Monitoring tools that poll the driver "
      "can hold its lock from outside the trace.",
      "Take the call out of the loop: create streams, events and graphs once, and read device properties once."}},
    {Cause::kTinyCopies,
     {"tiny_copies", "Many tiny synchronous copies",
      "The program copies a few bytes at a time with blocking calls. Each costs a whole trip to the GPU and back, "
      "whatever its size.",
      "The gaps lie next to blocking copies of 64 kB or less.",
      "One small copy of a result after each step is sync_roundtrip. Asynchronous tiny copies are launch_bound.",
      "Pack the values into one copy, or pass them as kernel arguments. Failing that, use cudaMemcpyAsync and "
      "synchronise once."}},
    {Cause::kPageableCopy,
     {"pageable_copy", "Copying from unpinned memory",
      "The driver was staging a copy through its own pinned buffer, because the program's memory is pageable. The call "
      "blocks meanwhile, even in its asynchronous form.",
      "The gap lies inside the call of a large copy to or from pageable memory.",
      "Pinning memory for each copy is slower still (cuda_alloc).",
      "Keep the host buffers in pinned memory, allocated once (cudaMallocHost, or pin_memory=True), and copy "
      "asynchronously."}},
    {Cause::kSyncRoundtrip,
     {"sync_roundtrip", "Round trips through the host",
      "The host waited for the GPU to finish, so the queue was empty while the host woke up and launched again.",
      "A synchronising call returns within the gap, and nothing slow happens before the next launch.",
      "Half a millisecond or more of other work after the wait is reported as that work.",
      "Queue the next step before waiting for this one: use two buffers and wait on an event, and read results less "
      "often."}},
    {Cause::kLaunchBound,
     {"launch_bound", "Launches slower than the GPU",
      "The GPU finishes each piece of work before the host has launched the next.",
      "The launch comes late, with only short calls and microseconds of computing before it.",
      "Profiling adds a few microseconds to each launch, so this is somewhat smaller without it.",
      "Launch less often: capture the sequence in a CUDA graph, fuse kernels, or give each kernel a larger batch."}},
    {Cause::kLaunchLatency,
     {"launch_latency", "Launch latency on the device",
      "The work was queued in time. The GPU needs a few microseconds between one piece and the next, and more between "
      "a copy and a kernel. A full queue idles about 1% like this.",
      "The launch returned before the gap began, and the gap is short.",
      "Long delays of queued work are host_callback, stream_wait or gpu_contention. On Windows the driver batches "
      "launches, which lengthens these gaps.",
      "Nothing, unless the kernels last only microseconds: then fuse them, use a CUDA graph, or overlap them in "
      "several streams."}},
    {Cause::kHostCallback,
     {"host_callback", "Host callback in the stream",
      "Queued work waited for a host function ahead of it in the stream.",
      "The work was queued in time, after a cudaLaunchHostFunc or cudaStreamAddCallback. The culprit is the thread "
      "that finishes as the work starts.",
      "A callback leaves no GPU record, so a delay without such a call is stream_wait or gpu_contention.",
      "Let the callback only signal a worker thread, or put it in a stream of its own behind an event."}},
    {Cause::kStreamWait,
     {"stream_wait", "Waiting for an event or another GPU",
      "Queued work, or the thread that would launch it, waited for an event or for work on another GPU.",
      "A stream wait precedes the late work, or a synchronising call returns as another GPU's work ends.",
      "A program that uses stream waits everywhere may be held by another process (gpu_contention); the other GPU's "
      "work ending just then settles it.",
      "Balance the work between the GPUs, record the event earlier, or queue independent work in another stream."}},
    {Cause::kUnifiedMemory,
     {"unified_memory", "Unified-memory migration",
      "Work waited while managed pages were faulted over between host and GPU.", "The gap borders on a page migration.",
      "Migrations are recorded only when unified-memory tracing is supported and on.",
      "Prefetch with cudaMemPrefetchAsync, set cudaMemAdvise hints, or use explicit copies."}},
    {Cause::kGpuContention,
     {"gpu_contention", "Another process on the GPU",
      "The GPU was running another process's time slice, so it was idle only for this program.",
      "Work that was queued in time repeatedly starts half a millisecond or more late, with no callback or event ahead "
      "of it.",
      "A single late start proves little, and is reported as unknown. A time slice in the middle of a kernel makes "
      "that kernel look slow, with no gap.",
      "Check nvidia-smi for other processes, a display server included, and move them to another GPU; or share through "
      "MPS or MIG."}},
    {Cause::kProfilerOverhead,
     {"profiler_overhead", "Profiler overhead",
      "The profiler made the gap, while flushing or allocating its buffers. It is not there in a normal run.",
      "One of the profiler's own overhead records covers the launching thread or the thread that it waited for, or a "
      "thread of the profiler takes its CPU.",
      "Overhead on a thread that nobody waits for is harmless.",
      "Nothing in the program. Record fewer kinds of event, or a shorter range."}},
    {Cause::kMissingRecords,
     {"missing_records", "Missing records", "The GPU was probably working, but the profiler lost the records.",
      "Kernels were launched that have no GPU record, or the trace states the loss.",
      "Launches that fail leave no record either. Launches during graph capture are not expected to.",
      "Check that the launches succeed, and record again with a profiler as new as the driver. Let the program exit "
      "normally, so that the last buffers are saved."}},
    {Cause::kUnknown,
     {"unknown", "Unknown cause",
      "The trace does not say. The report gives the best lead, and the command that records what is missing.",
      "No rule has the evidence that it needs.",
      "Any cause on the host looks like this in a trace without libc calls or scheduler events.",
      "Record again with the command at the end of the report."}},
};

// By `Cause`.
constexpr auto kCauses = [] {
  std::array<Topic, static_cast<size_t>(Cause::kUnknown) + 1> topics{};
  for (const Entry& entry : kCatalogue) topics[static_cast<size_t>(entry.cause)] = entry.topic;
  return topics;
}();
static_assert(std::size(kCatalogue) == kCauses.size() &&
                  std::none_of(kCauses.begin(), kCauses.end(), [](const Topic& topic) { return topic.id.empty(); }),
              "each Cause needs one entry in the catalogue");

}  // namespace

std::span<const Topic> cause_topics() { return kCauses; }

const Topic& topic_of(Cause cause) { return kCauses[static_cast<size_t>(cause)]; }

std::optional<Cause> cause_named(std::string_view id) {
  for (size_t i = 0; i < kCauses.size(); ++i) {
    if (kCauses[i].id == id) return static_cast<Cause>(i);
  }
  return std::nullopt;
}

}  // namespace gapscope
