#include "analyzers/diagnose/blame/compiling.h"

#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {

Compiling::Compiling(const Trace& trace, const Names& names, const RangeIndex& ranges) {
  std::map<int64_t, std::vector<Compilation>> by_process;
  for (const ThreadId id : thread_ids(trace)) {
    for (const Range& range : trace[id].ranges) {
      if (ranges.task_of(range) == Task::kCompile) by_process[trace[id].pid].push_back({range, {id, range.name}});
    }
    for (const OsCall& call : trace[id].os_calls) {
      if (names.uses_compiler_cache(call)) cache_uses_[id].push_back(call);
    }
  }
  for (const auto& [id, uses] : cache_uses_) all_cache_uses_.insert(all_cache_uses_.end(), uses.begin(), uses.end());
  all_cache_uses_ = merged(std::move(all_cache_uses_));
  for (auto& [pid, all] : by_process) {
    std::ranges::stable_sort(all, {}, &Compilation::start);
    const Compilation* outer = nullptr;
    for (const Compilation& next : all) {
      if (outer == nullptr || next.end > outer->end) outer = &next;
      auto& own = by_thread_[next.owner.thread];
      const Ns covered = own.empty() ? -kForever : own.back().end;
      if (outer->end > covered) own.push_back({{std::max(covered, outer->start), outer->end}, outer->owner});
    }
  }
}

void Compiling::weigh_ranges(Slice& slice) const {
  // Where ranges are all that the trace has, the walk has weighed them.
  if (slice.basis == Basis::kRange || !may_rename(Renamer::kTask, slice.cause)) return;
  Chain waiting;
  for (const Hop& hop : slice.chain.hops()) {
    const auto own = by_thread_.find(hop.thread);
    const Compilation* compilation = own != by_thread_.end() ? longest_in(own->second, slice) : nullptr;
    if (compilation != nullptr && mostly_within(slice, *compilation)) {
      slice = {slice, Cause::kJitCompile, Basis::kRange, Confidence::kHigh, waiting.then(compilation->owner)};
      return;
    }
    waiting.add(hop);
  }
}

// torch.compile is Python code, which a native stack does not name. It shows only as it stores its results.
void Compiling::weigh_cache_use(const Interval& gap, std::vector<Slice>& slices) const {
  for (Slice& slice : slices) {
    if (slice.chain.hops().empty()) continue;
    const Hop& first = slice.chain.hops().front();
    const auto own = cache_uses_.find(first.thread);
    if (own == cache_uses_.end()) continue;
    const auto uses = overlapping(own->second, gap);
    if (uses.empty()) continue;
    // Once done, it runs what it has compiled, which ends the gap.
    const bool under_way = slice.start >= uses.front().start;
    const bool interprets =
        (slice.cause == Cause::kHostCompute || slice.cause == Cause::kPageFaults) && slice.chain.hops().size() == 1;
    const bool awaits_worker = slice.cause == Cause::kInputWait && covered(all_cache_uses_, slice) > 0;
    if (under_way ? may_rename(Renamer::kTask, slice.cause) : interprets || awaits_worker)
      slice = {slice, Cause::kJitCompile, Basis::kCompilerCache, Confidence::kMedium, Chain().then({first.thread})};
  }
}

void Compiling::weigh(const Interval& gap, std::vector<Slice>& slices) const {
  if (!cache_uses_.empty() && gap.length() >= kMs) weigh_cache_use(gap, slices);
  if (by_thread_.empty()) return;
  for (Slice& slice : slices) weigh_ranges(slice);
}

}  // namespace gapscope
