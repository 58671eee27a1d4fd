// For calls of libc and of CUDA itself, and for the JVM and .NET.

#include "analyzers/diagnose/advice/rule.h"
#include "collectors/support/shares.h"

namespace gapscope {
namespace {

bool sleeps_in_sync(const Situation& s) {
  const auto sleeps = [&](const Tally::Example& example) {
    const ThreadId id = example.chain.last().thread;
    return id != ThreadId::kNone && event_at(s.index.trace[id].off_cpu, example.gap.start) != nullptr;
  };
  return is_most_of(std::ranges::count_if(s.tally->examples, sleeps), std::ssize(s.tally->examples));
}

}  // namespace

const AdviceTable& native_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kGcPause},
       .language = Language::kJava,
       .fix = "Allocate less in the loop, or use a concurrent collector (-XX:+UseZGC).",
       .or_queue = true},
      {.causes = {Cause::kGcPause},
       .language = Language::kDotNet,
       .fix = "Allocate less in the loop (pool large arrays), and set GCSettings.LatencyMode to SustainedLowLatency.",
       .or_queue = true},
      {.causes = {Cause::kGcPause},
       .fix = "Make the stop-the-world work shorter, or let the launching thread run through it.",
       .or_queue = true},

      {.when = [](const Situation& s) { return s.reads_mapped_file(); },
       .title = "Reading a mapped file from disk",
       .fix = "Each page that is not in the page cache is read from disk when it is first touched. Read the file once "
              "beforehand, prefetch the next batch on another thread, or ask for its pages early with "
              "madvise(MADV_WILLNEED)."},
      {.causes = {Cause::kFileIo},
       .when = [](const Situation& s) { return s.prints(); },
       .fix = "The time goes to printing. Print less in the loop, and end lines with '\\n"
              "', since std::endl flushes each one.",
       .or_queue = true},
      {.causes = {Cause::kFileIo},
       .when = [](const Situation& s) { return classify_syscall(s.culprit().call) == Syscall::kRead; },
       .fix = "Read ahead on another thread, so that the data is in memory when its step begins.",
       .or_queue = true},
      {.causes = {Cause::kFileIo},
       .fix = "Hand the data to a background thread, and let that thread write, sync and close the file.",
       .or_queue = true},

      {.causes = {Cause::kDriverCall, Cause::kCudaAlloc},
       .when = [](const Situation& s) { return s.is_set_up(); },
       .fix = "These few, very slow calls look like a context or a library being set up on first use. Run one step as "
              "a warm-up before the part that you time, or leave it out with --from."},
      {.causes = {Cause::kDriverCall},
       .in = {"*Launch*"},
       .fix =
           "A launch is slow when it has to load its kernel or upload its graph, or when the driver is busy. Run each "
           "kernel and graph once before the loop. If that does not help, stop any tool that polls the GPU."},
      {.causes = {Cause::kCudaAlloc},
       .when = [](const Situation& s) { return s.is_in("*Async") || s.basis == Basis::kPoolTrim; },
       .fix = "Raise the pool's cudaMemPoolAttrReleaseThreshold, so that it keeps its memory across synchronisations."},
      {.causes = {Cause::kCudaAlloc},
       .in = {"*Host*"},
       .fix = "Allocate pinned buffers once, before the loop, and reuse them."},
      {.causes = {Cause::kSyncRoundtrip},
       .when = sleeps_in_sync,
       .fix = "{general} This thread sleeps while it waits, so spinning (cudaDeviceScheduleSpin) would also shorten "
              "each gap, at the price of a core."},
      {.causes = {Cause::kLaunchBound},
       .in = {"*Graph*"},
       .fix = "Put more steps into each graph, or give each kernel a larger batch."},
      {.causes = {Cause::kLaunchBound},
       .in = {"*Memcpy*"},
       .fix = "Make fewer, larger copies: pack the values into one buffer."},
      {.causes = {Cause::kInputWait},
       .when = [](const Situation& s) { return s.doing == Cause::kInputWait || s.doing == Cause::kUnknown; },
       .fix = "{general}",
       .real_idle = true},
      {.causes = {Cause::kInputWait},
       .fix = "The GPU waits for data from {culprit}. Make {what} faster, share it among more workers, or let it work "
              "further ahead."},
      {.causes = {Cause::kLaunchLatency},
       .when = [](const Situation& s) { return !s.figures.normal; },
       .fix = "Make the pieces of work fewer and longer: batch them, fuse the kernels, or put them in a CUDA graph."},
  };
  return kRules;
}

}  // namespace gapscope
