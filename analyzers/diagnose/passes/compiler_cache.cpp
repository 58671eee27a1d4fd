// torch.compile is Python code, which a native stack does not name. In a trace with no Python frames it shows only as
// it stores its results.

#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {

void compiler_cache(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  if (index.tasks.cache_uses().empty() || site.gap.length() < kShortestStall) return;
  for (Slice& slice : slices) {
    if (slice.chain.hops().empty() || slice.task == Task::kCompile) continue;
    const ThreadId launcher = slice.chain.hops().front().thread;
    const auto uses = overlapping(index.tasks.cache_uses(launcher), site.gap);
    if (uses.empty() || index.whereabouts.knows(launcher)) continue;
    // Once done, it runs what it has compiled, which ends the gap.
    const bool under_way = slice.start >= uses.front().start;
    const bool interprets =
        (slice.cause == Cause::kHostCompute || slice.cause == Cause::kPageFaults) && slice.chain.hops().size() == 1;
    const bool awaits_worker = slice.cause == Cause::kInputWait && covered(index.tasks.cache_uses(), slice) > 0;
    if (may_rename(Renamer::kTask, slice.cause) && (under_way || interprets || awaits_worker))
      slice = {slice, Cause::kJitCompile, Basis::kCompilerCache, Confidence::kMedium, Chain().then({launcher})};
  }
}

}  // namespace gapscope
