// Whatever a thread does as part of a compilation, an import or the like has that task's cause, however sure the walk
// is of the calls that it makes meanwhile.

#include <utility>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

using Stretch = TaskStretches::Stretch;

// `depth` is the place in the chain of the thread that is at the task.
Slice as_part_of(const Stretch& stretch, Slice slice, size_t depth) {
  // If the trace has only ranges, walk_ranges.cpp has already named the task.
  if (slice.basis == Basis::kRange && slice.task >= stretch.task) return slice;
  const Cause cause = *cause_of_task(stretch.task);
  if (!has_many_parts(stretch.task)) {
    // The call that libc shows says more, unless it is only how an event loop sleeps.
    const bool event_loop_sleeps =
        stretch.task == Task::kSleep && slice.cause == Cause::kInputWait && !slice.unwoken.empty();
    if ((slice.cause == Cause::kUnknown && depth + 1 == slice.chain.hops().size() &&
         slice.basis == Basis::kNoHostData) ||
        event_loop_sleeps) {
      slice = {slice,       cause,     Basis::kTask, event_loop_sleeps ? slice.confidence : Confidence::kMedium,
               slice.chain, slice.link};
    }
    slice.task = stretch.task;
    return slice;
  }
  if (stretch.task == Task::kTransform && slice.cause == Cause::kLaunchBound) return slice;
  // Loading data is worth looking into, so the chain goes on to whoever does it, and how.
  const bool is_input = cause == Cause::kInputWait;
  if (!may_rename(is_input ? Renamer::kAwaitedWork : Renamer::kTask, slice.cause) && slice.cause != cause) return slice;
  slice.task = stretch.task;
  slice.doing = slice.doing.value_or(slice.cause);
  slice.cause = cause;
  slice.confidence = Confidence::kHigh;
  slice.unwoken = {};
  if (is_input) return slice;
  Chain waiting;
  for (const Hop& hop : slice.chain.hops().first(depth)) waiting.add(hop);
  slice.chain = waiting.then(stretch.owner);
  slice.basis = stretch.owner.cuda_call != Hop::kNoCall  ? Basis::kStated
                : stretch.owner.call != StringId::kEmpty ? Basis::kRange
                                                         : Basis::kTask;
  slice.link = {};
  slice.crossing = {};
  return slice;
}

// The task of the thread nearest the launching one wins, since the others work for it.
void split_by_task(const IndexedTrace& index, const Slice& slice, size_t depth, std::vector<Slice>& pieces) {
  const auto hops = slice.chain.hops();
  if (depth == hops.size() || (depth > 0 && slice.crossing.kind != Crossing::Kind::kNone))
    return pieces.push_back(slice);
  const auto piece = [&](const Interval& part) {
    Slice cut = slice;
    static_cast<Interval&>(cut) = part;
    return cut;
  };
  partition(
      index.tasks.of(hops[depth].thread), slice,
      [&](const Stretch& stretch, const Interval& part) {
        const Slice named = as_part_of(stretch, piece(part), depth);
        has_many_parts(stretch.task) ? pieces.push_back(named) : split_by_task(index, named, depth + 1, pieces);
      },
      [&](const Interval& part) { split_by_task(index, piece(part), depth + 1, pieces); });
}

}  // namespace

void enclosing_task(const IndexedTrace& index, const GapSite& /*site*/, std::vector<Slice>& slices) {
  const auto meets_task = [&](const Slice& slice) {
    return std::ranges::any_of(slice.chain.hops(),
                               [&](const Hop& hop) { return !overlapping(index.tasks.of(hop.thread), slice).empty(); });
  };
  if (index.tasks.empty() || std::ranges::none_of(slices, meets_task)) return;
  for (const Slice& slice : std::exchange(slices, {})) split_by_task(index, slice, 0, slices);
}

}  // namespace gapscope
