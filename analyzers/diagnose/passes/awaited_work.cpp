// Renames what was found in another process. A worker that merely computes or reads the awaited data, and a tool that
// is run and awaited, become input_wait. Garbage collection, preemption or a sleep there keeps its own cause. Whatever
// a reader of the program's output does becomes output_wait.

#include <utility>

#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

bool runs_compiler(const IndexedTrace& index, const Slice& slice) {
  return std::ranges::any_of(slice.chain.hops(), [&](const Hop& hop) {
    return is_compiler_program(index.trace[index.trace[hop.thread].name]);
  });
}

Cause cause_of_crossing(const IndexedTrace& index, const Slice& slice) {
  if (slice.crossing.kind == Crossing::Kind::kReader) return Cause::kOutputWait;
  return slice.crossing.kind == Crossing::Kind::kTool && runs_compiler(index, slice) ? Cause::kJitCompile
                                                                                     : Cause::kInputWait;
}

}  // namespace

void awaited_work(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  if (site.late.empty()) return;
  for (Slice& slice : slices) {
    if (slice.crossing.kind == Crossing::Kind::kNone) continue;
    // That the program waits for input is more certain than any guess at what delays the worker.
    const bool has_own_trouble =
        !may_rename(Renamer::kAwaitedWork, slice.cause) && slice.confidence == Confidence::kHigh;
    if (has_own_trouble && slice.crossing.kind == Crossing::Kind::kWorker) continue;
    if (slice.confidence == Confidence::kLow) slice.basis = Basis::kAwaited;
    slice.doing = std::exchange(slice.cause, cause_of_crossing(index, slice));
    slice.confidence = slice.crossing.confidence;
    slice.unwoken = {};
  }
}

}  // namespace gapscope
