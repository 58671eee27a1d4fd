// Python itself and its standard library.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool saves(const Situation& s) {
  return !s.prints() && !s.reads_mapped_file() && classify_syscall(s.culprit().call) != Syscall::kRead;
}

bool may_be_unseen_collection(const Situation& s) {
  constexpr Ns kFullCollection = 10 * kMs;  // at least, with a framework loaded
  return !s.index.trace.capabilities.has(Evidence::kCollections) && s.figures.stalls.median_ns >= kFullCollection &&
         s.culprit().function.empty() && !s.strikes_every_step() && s.basis != Basis::kRange;
}

bool allocates_plainly(const Situation& s) {
  return s.basis != Basis::kPoolTrim && !s.is_in("*Async") && !s.is_in("*Host*") && !s.is_set_up();
}

}  // namespace

const AdviceTable& python_advice() {
  static const AdviceTable kRules = {
      {.task = Task::kImport,
       .title = "Importing a module",
       .fix = "Move the import to the top of the file, or run this code once before the loop."},
      {.causes = {Cause::kGcPause},
       .in = {"<built-in function collect>"},
       .or_line = {"gc.collect("},
       .fix = "The program calls gc.collect() itself. Call it less often, and call gc.freeze() once the model and data "
              "are loaded, so that it has fewer objects to scan."},
      {.causes = {Cause::kGcPause},
       .language = Language::kPython,
       .fix = "Call gc.freeze() once the model and data are loaded, or gc.disable() and collect at moments of your "
              "choosing.",
       .or_queue = true},
      {.causes = {Cause::kGilWait},
       .when = [](const Situation& s) { return s.is_on_other_thread(); },
       .fix =
           "The launching thread cannot run while {culprit} holds the GIL. Move {what} to another process, or make it "
           "shorter. sys.setswitchinterval() helps only if the time goes to Python code, and not to one long call."},
      {.causes = {Cause::kHostCompute},
       .when = [](const Situation& s) { return s.figures.growth.has_value(); },
       .fix = "This takes longer as the run goes on, so look for something that grows with each step, such as a list "
              "of all past values. Keep a running total, or only the last few."},
      {.causes = {Cause::kFileIo},
       .language = Language::kPython,
       .when = saves,
       .fix = "Copy the data to host memory, and write it from a background thread or process.",
       .or_queue = true},
      {.causes = {Cause::kHostCompute},
       .language = Language::kPython,
       .when = may_be_unseen_collection,
       .fix = "This may be Python's garbage collector, which this trace cannot show: try gc.freeze() after set-up. If "
              "not, queue the next GPU work before this code runs, or make it faster."},
      {.causes = {Cause::kCudaAlloc},
       .language = Language::kPython,
       .when = allocates_plainly,
       .fix = "Let the framework's allocator keep its memory: warm up first, keep shapes steady, and do not empty its "
              "cache in the loop."},
  };
  return kRules;
}

}  // namespace gapscope
