#include "analyzers/diagnose/findings/advice.h"

#include <fmt/core.h>

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/findings/actors.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// A program's language shows in its first few stacks.
constexpr size_t kStacksRead = 200;

std::optional<Language> language_in(const Trace& trace, StackId stack) {
  for (const Frame& frame : trace[stack]) {
    const std::string& module = trace[frame.module];
    const Code code = classify_module(module);
    if (code == Code::kInterpreter) return Language::kPython;
    if (code == Code::kManagedRuntime)
      return base_name(module).find("jvm") != std::string::npos ? Language::kJava : Language::kDotNet;
  }
  return std::nullopt;
}

std::optional<Language> language_in(const Trace& trace, const Thread& thread) {
  for (size_t i = 0; i < kStacksRead; ++i) {
    if (i < thread.ranges.size() && thread.ranges[i].kind != RangeKind::kAnnotation) return Language::kPython;
    for (const StackId stack : {i < thread.os_calls.size() ? thread.os_calls[i].stack : StackId::kNone,
                                i < thread.samples.size() ? thread.samples[i].stack : StackId::kNone}) {
      if (const auto language = language_in(trace, stack)) return language;
    }
  }
  const std::string& name = trace[thread.name];
  if (name.starts_with("python") || name.starts_with("pt_")) return Language::kPython;
  if (name == "VM Thread") return Language::kJava;
  if (name.starts_with(".NET")) return Language::kDotNet;
  return std::nullopt;
}

std::string collector_fix(Language language) {
  switch (language) {
    case Language::kPython:
      return "Call gc.freeze() once the model and data are loaded, or gc.disable() and collect at moments of your "
             "choosing.";
    case Language::kJava: return "Allocate less in the loop, or use a concurrent collector (-XX:+UseZGC).";
    case Language::kDotNet:
      return "Allocate less in the loop (pool large arrays), and set GCSettings.LatencyMode to SustainedLowLatency.";
    case Language::kNative: break;
  }
  return "Make the stop-the-world work shorter, or let the launching thread run through it.";
}

bool strikes_every_step(const Finding& finding) { return finding.cadence && finding.cadence->every_steps == 1; }

// For a culprit that holds up the launching thread from another thread.
std::optional<std::string> holder_fix(const Trace& trace, const Finding& finding, Cause cause) {
  const bool takes_on_activity =
      cause == Cause::kFileIo || cause == Cause::kHostCompute || cause == Cause::kSleep || cause == Cause::kPageFaults;
  if (!takes_on_activity || finding.chain.size() < 2) return std::nullopt;
  const Actor& culprit = finding.chain.back();
  const Actor& waiter = finding.chain[finding.chain.size() - 2];
  const std::string what = !culprit.call.empty()       ? culprit.call
                           : !culprit.function.empty() ? culprit.function + "()"
                                                       : "that work";
  if (classify_syscall(waiter.call) == Syscall::kLock) {
    return fmt::format("On {}, release the lock before {}: under it, only hand the data over.", thread_text(culprit),
                       what);
  }
  if (cause == Cause::kSleep) {
    return fmt::format(
        "If {} paces the input, the GPU has nothing to do and all is well. Otherwise take the sleep out of its path.",
        thread_text(culprit));
  }
  if (strikes_every_step(finding)) {
    return fmt::format(
        "{} waits for {} in every step. Make {} faster, share it among more threads, or start it a step ahead.",
        thread_text(waiter), thread_text(culprit), what);
  }
  // Python's locks and its queues are both semaphores.
  if (classify_syscall(waiter.call) == Syscall::kSemaphore && language_of(trace, waiter.pid) == Language::kPython) {
    return fmt::format("If {} holds a lock, release it before {}. If it fills a queue, make that deeper.",
                       thread_text(culprit), what);
  }
  return fmt::format(
      "{} waits for {}. Move {} to a thread that nobody waits for, or put a deeper queue between the two.",
      thread_text(waiter), thread_text(culprit), what);
}

bool sleeps_in_sync(const Trace& trace, const Tally& tally) {
  const auto sleeps = [&](const Tally::Example& example) {
    const ThreadId id = example.chain.last().thread;
    return id != ThreadId::kNone && event_at(trace[id].off_cpu, example.gap.start) != nullptr;
  };
  return std::count_if(tally.examples.begin(), tally.examples.end(), sleeps) * 2 > std::ssize(tally.examples);
}

bool is_set_up(const Tally& tally, const Finding& finding) {
  const bool in_driver = tally.cause == Cause::kDriverCall || tally.cause == Cause::kCudaAlloc;
  const StallSizes& stalls = finding.stalls;
  return in_driver && stalls.count <= 3 && stalls.worst_ns >= 100 * kMs && stalls.worst_ns * 2 > finding.lost_ns;
}

std::string file_fix(const Actor& culprit, bool python) {
  if (culprit.path.empty() && (culprit.call.starts_with("put") || culprit.call.ends_with("printf"))) {
    return "This is printing. Print less in the loop, and end lines with '\\n', since std::endl flushes each one.";
  }
  if (classify_syscall(culprit.call) == Syscall::kRead) {
    return "Read ahead on another thread, so that the data is in memory when its step begins.";
  }
  return python ? "Copy what is to be saved to host memory, and write it from a background thread or process."
                : "Hand the data to a background thread, and let that thread write, sync and close the file.";
}

std::optional<std::string> allocation_fix(const Actor& culprit, bool python) {
  if (culprit.call.ends_with("Async")) {
    return "Raise the pool's cudaMemPoolAttrReleaseThreshold, so that it keeps its memory across synchronisations.";
  }
  if (culprit.call.find("Host") != std::string::npos)
    return "Allocate pinned buffers once, before the loop, and reuse them.";
  if (!python) return std::nullopt;
  return "Let the framework's allocator keep its memory: warm up first, keep shapes steady, and do not call "
         "empty_cache() in the loop.";
}

std::optional<std::string> particular_fix(const Trace& trace, const Tally& tally, const Finding& finding) {
  if (tally.cause == Cause::kLaunchLatency && !finding.normal) {
    return "Make the pieces of work fewer and longer: batch them, fuse the kernels, or put them in a CUDA graph.";
  }
  if (tally.main_basis() == Basis::kThinnedTrace)
    return "Analyse the trace as the profiler wrote it, before any filter.";
  if (tally.main_basis() == Basis::kInsideGraph) return "Record again with the command at the end of the report.";
  if (!finding.culprit) return std::nullopt;
  if (is_set_up(tally, finding)) {
    return "So few and so slow, these calls look like a context or a library being set up on first use. Run one "
           "step as a warm-up before the part that you time, or leave it out with --from.";
  }
  if (typical_example(tally).link.kind == Link::Kind::kTeam) {
    return fmt::format(
        "The team waits for {}. Share the work out more evenly (in OpenMP, schedule(dynamic)), or queue "
        "the next GPU work before the parallel region.",
        thread_text(*finding.culprit));
  }
  if (auto fix = holder_fix(trace, finding, tally.cause)) return fix;
  const Actor& culprit = *finding.culprit;
  const std::string general(topic_of(tally.cause).fix);
  const auto python = [&] { return language_of(trace, finding.chain.front().pid) == Language::kPython; };
  switch (tally.cause) {
    case Cause::kFileIo: return file_fix(culprit, python());
    case Cause::kGcPause: return collector_fix(language_of(trace, culprit.pid));
    case Cause::kHostCompute:
      if (!python() || trace.states_reasons || finding.stalls.median_ns < 10 * kMs || !culprit.function.empty() ||
          strikes_every_step(finding) || tally.main_basis() == Basis::kRange)
        break;
      return "This may be Python's collector, which the trace cannot show: try gc.freeze() after set-up. If not, queue "
             "the next GPU work before this code runs, or make it faster.";
    case Cause::kInputWait:
      if (is_child_wait(finding)) return "Start the child process earlier, or let another thread wait for it.";
      if (!python() || !finding.chain.front().function.empty()) break;  // a DataLoader waits in the interpreter
      return "If this is a DataLoader, raise num_workers and prefetch_factor, or make each sample cheaper to load. If "
             "data arrives at its own pace, nothing is wrong.";
    case Cause::kJitCompile:
      if (tally.main_basis() != Basis::kCompilerCache) break;
      return kTorchCompileFix;
    case Cause::kCudaAlloc: return allocation_fix(culprit, python());
    case Cause::kSyncRoundtrip:
      if (!sleeps_in_sync(trace, tally)) break;
      return general +
             " This thread sleeps while it waits, so spinning (cudaDeviceScheduleSpin) would also shorten each gap, at "
             "the price of a core.";
    case Cause::kLaunchBound:
      if (culprit.call.find("Graph") != std::string::npos)
        return "Put more steps into each graph, or give each kernel a larger batch.";
      if (is_copy(classify_api(culprit.call))) return "Make fewer, larger copies: pack the values into one buffer.";
      break;
    case Cause::kPreempted:
      if (finding.chain.size() < 2) break;
      return fmt::format(
          "Keep {} and {} on different cores (taskset, sched_setaffinity), or lower the priority of the first.",
          thread_text(culprit), thread_text(finding.chain[finding.chain.size() - 2]));
    default: break;
  }
  return std::nullopt;
}

// A queue rides out stalls on the host that come now and then.
bool queue_would_hide(const Tally& tally, const Finding& finding) {
  const bool on_host = tally.cause == Cause::kFileIo || tally.cause == Cause::kGcPause ||
                       tally.cause == Cause::kLockWait ||
                       (tally.cause == Cause::kHostCompute && finding.chain.size() > 1);
  return on_host && !strikes_every_step(finding) && finding.stalls.worst_ns >= kMs &&
         finding.stalls.worst_ns <= 500 * kMs;
}

}  // namespace

Language language_of(const Trace& trace, int64_t pid) {
  for (const Thread& thread : trace.threads) {
    if (const auto language = thread.pid == pid ? language_in(trace, thread) : std::nullopt) return *language;
  }
  return Language::kNative;
}

std::string fix_for(const IndexedTrace& index, const Tally& tally, const Finding& finding) {
  std::string fix = particular_fix(index.trace, tally, finding).value_or(std::string(topic_of(tally.cause).fix));
  if (queue_would_hide(tally, finding))
    fix += fmt::format(" Or keep {} of work queued ahead.", duration_text(finding.stalls.worst_ns, 2));
  return fix;
}

}  // namespace gapscope
