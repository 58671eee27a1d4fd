// Python itself and its standard library.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool saves(const Situation& s) { return !s.prints() && classify_syscall(s.culprit().call) != Syscall::kRead; }

bool may_be_unseen_collection(const Situation& s) {
  constexpr Ns kFullCollection = 10 * kMs;  // at least, with a framework loaded
  return !s.index.trace.capabilities.has(Evidence::kCollections) && s.figures.stalls.median_ns >= kFullCollection &&
         s.culprit().function.empty() && !s.strikes_every_step() && s.basis != Basis::kRange;
}

bool allocates_plainly(const Situation& s) { return !s.is_in("*Async") && !s.is_in("*Host*") && !s.is_set_up(); }

}  // namespace

const AdviceTable& python_advice() {
  static const AdviceTable kRules = {
      {.task = Task::kImport, .fix = "Import the module before the loop, or run one step as a warm-up."},
      {.in = {"<built-in function collect>"},
       .fix = "The program calls gc.collect() itself. Call it less often, and call gc.freeze() once the model and data "
              "are loaded, so that it has less to look through."},
      {.causes = {Cause::kGcPause},
       .language = Language::kPython,
       .fix = "Call gc.freeze() once the model and data are loaded, or gc.disable() and collect at moments of your "
              "choosing.",
       .or_queue = true},
      {.causes = {Cause::kFileIo},
       .language = Language::kPython,
       .when = saves,
       .fix = "Copy what is to be saved to host memory, and write it from a background thread or process.",
       .or_queue = true},
      {.causes = {Cause::kHostCompute},
       .language = Language::kPython,
       .when = may_be_unseen_collection,
       .fix = "This may be Python's collector, which the trace cannot show: try gc.freeze() after set-up. If not, "
              "queue the next GPU work before this code runs, or make it faster."},
      // A DataLoader waits in the interpreter.
      {.causes = {Cause::kInputWait},
       .task = Task::kUntold,
       .language = Language::kPython,
       .when = [](const Situation& s) { return s.figures.chain.front().function.empty(); },
       .fix = "If this is a DataLoader, raise num_workers and prefetch_factor, or make each sample cheaper to load. If "
              "data arrives at its own pace, nothing is wrong."},
      {.causes = {Cause::kCudaAlloc},
       .language = Language::kPython,
       .when = allocates_plainly,
       .fix = "Let the framework's allocator keep its memory: warm up first, keep shapes steady, and do not call "
              "empty_cache() in the loop."},
  };
  return kRules;
}

}  // namespace gapscope
