// A thread of which the trace shows only ranges: operators, annotations and Python frames.
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/blame/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A framework spends up to this long between two launches on its own bookkeeping.
constexpr Ns kFrameworkOverhead = 1 * kMs;
// A thread that wants the GIL asks for it only after 5 ms.
constexpr Ns kShortestGilWait = 4 * kMs;

using RangeStack = std::vector<const Range*>;

RangeStack stack_through(const RangeIndex& ranges, ThreadId thread, const Interval& part) {
  RangeStack stack = ranges.around(thread, part.start + part.length() / 2);
  std::erase_if(stack, [&](const Range* range) { return !mostly_within(part, *range); });
  return stack;
}

// The range whose task outranks the others; the outermost of equals, which is the one that the program called.
const Range* most_telling(const RangeIndex& ranges, const RangeStack& stack) {
  const Range* best = nullptr;
  for (const Range* range : stack) {
    const Task task = ranges.task_of(*range);
    if (task != Task::kUntold && (best == nullptr || task >= ranges.task_of(*best))) best = range;
  }
  return best;
}

// What the short ranges within a part add up to.
struct ShortRanges {
  Ns covered = 0;
  const Range* telling = nullptr;  // one of a task that fills most of the part
};

ShortRanges short_ranges_in(const RangeIndex& ranges, ThreadId thread, const Interval& part) {
  ShortRanges found;
  std::map<Task, Ns> by_task;
  std::map<Task, const Range*> longest;
  Ns reached = part.start;
  Ns told = part.start;
  for (const Range& range : ranges.starting_in(thread, part)) {
    if (range.end > part.end) continue;
    if (range.kind != RangeKind::kAnnotation && range.end > reached) {
      found.covered += range.end - std::max(reached, range.start);
      reached = range.end;
    }
    if (const Task task = ranges.task_of(range); task != Task::kUntold && range.start >= told) {
      by_task[task] += range.length();
      if (longest[task] == nullptr || range.length() > longest[task]->length()) longest[task] = &range;
      told = range.end;
    }
  }
  if (const auto [task, time] = heaviest(by_task); time * 2 > part.length()) found.telling = longest[task];
  return found;
}

// The innermost range; but of nested operators the one that the program called, and none for its own Python frame,
// which is given as the function.
StringId name_for(const Trace& trace, const RangeStack& stack) {
  if (stack.empty()) return StringId::kEmpty;
  size_t at = 0;
  while (at + 1 < stack.size() && trace[stack[at]->name].starts_with("aten::") &&
         trace[stack[at + 1]->name].starts_with("aten::")) {
    ++at;
  }
  const bool own_frame = stack[at]->kind == RangeKind::kPythonFrame && own_python_place(trace[stack[at]->name]);
  return own_frame ? StringId::kEmpty : stack[at]->name;
}

bool interprets(const Trace& trace, const RangeIndex& ranges, const RangeStack& stack) {
  return !stack.empty() && stack[0]->kind == RangeKind::kPythonFrame && !is_builtin_frame(trace[stack[0]->name]) &&
         most_telling(ranges, stack) == nullptr;
}

}  // namespace

void HostWalk::in_ranges(const Interval& part, const Slice& otherwise) const {
  // The backward pass and its caller are one flow of control on two threads, so neither joins the other's chain.
  const auto carry_on = [&](ThreadId thread, const Interval& when) {
    HostWalk other = *this;
    other.id_ = thread;
    other.took_over_ = true;
    other.walk(when);
  };
  const auto stay = [&](const Interval& when) { among_ranges(when, otherwise); };
  for (const RangeIndex::Backward& backward : index_.ranges.backward_threads()) {
    if (took_over_) break;
    if (backward.thread == id_) {
      return partition(
          backward.passes, part, [&](const Interval&, const Interval& when) { stay(when); },
          [&](const Interval& when) { carry_on(backward.caller, when); });
    }
    if (backward.caller == id_ && covered(backward.passes, part) > 0) {
      const auto during_pass = [&](const Interval&, const Interval& when) {
        index_.ranges.starting_in(id_, when).empty() ? carry_on(backward.thread, when) : stay(when);
      };
      return partition(backward.passes, part, during_pass, stay);
    }
  }
  stay(part);
}

// Cuts the time wherever a long range begins or ends.
void HostWalk::among_ranges(const Interval& part, const Slice& otherwise) const {
  const Ns shortest = std::max(2 * kBrief, part.length() / 50);
  std::vector<Ns> cuts = {part.start, part.end};
  const auto cut_at = [&](const Range& range) {
    if (const Interval inside = intersect(range, part); inside.length() >= shortest) {
      cuts.insert(cuts.end(), {inside.start, inside.end});
    }
  };
  for (const Range* range : index_.ranges.around(id_, part.start)) cut_at(*range);
  for (const Range& range : index_.ranges.starting_in(id_, part)) cut_at(range);
  std::sort(cuts.begin(), cuts.end());
  const bool framework =
      index_.ranges.has(id_, RangeKind::kOperator) || index_.ranges.has(id_, RangeKind::kPythonFrame);
  for (size_t i = 1; i < cuts.size(); ++i) {
    const Interval piece{cuts[i - 1], cuts[i]};
    if (piece.length() < kBrief / 2 || in_telling_range(piece)) continue;
    if (!framework || part.length() >= kFrameworkOverhead) in_plain_range(piece, otherwise);
  }
}

bool HostWalk::in_telling_range(const Interval& part) const {
  const RangeIndex& ranges = index_.ranges;
  const Range* range = most_telling(ranges, stack_through(ranges, id_, part));
  if (range == nullptr) range = short_ranges_in(ranges, id_, part).telling;
  if (range == nullptr) return false;
  const Task task = ranges.task_of(*range);
  const Hop own{id_, range->name};
  if (task != Task::kThreadWait) {
    emit(part, *cause_of_task(task), Basis::kRange, Confidence::kHigh, own);
    return true;
  }
  // The holder of a lock, or the worker behind a future, returns from a long function just as the wait ends.
  for (const ThreadId other : ranges.python_threads()) {
    if (other == id_ || waiting_.contains(other) || trace_[other].pid != thread().pid) continue;
    for (const Range* work : ranges.around(other, std::max(range->start, range->end - 2 * kWakeLatency))) {
      const bool ends_with_wait = std::abs(work->end - range->end) <= kWakeLatency;
      if (!ends_with_wait || work->length() * 4 < part.length() || ranges.task_of(*work) == Task::kThreadWait) continue;
      hand_over(part, own, {other, range->end, {}, Confidence::kMedium});
      return true;
    }
  }
  emit(part, Cause::kLockWait, Basis::kRange, Confidence::kMedium, own);
  return true;
}

// Another Python thread that collected garbage, or ran Python code while this one stood still.
bool HostWalk::behind_python_thread(const Interval& part, const Hop& own, bool interpreting) const {
  const RangeIndex& ranges = index_.ranges;
  if (part.length() < kShortestGilWait) return false;
  const size_t own_steps = ranges.starting_in(id_, part).size();
  for (const ThreadId other : ranges.python_threads()) {
    if (other == id_ || waiting_.contains(other) || trace_[other].pid != thread().pid) continue;
    const RangeStack stack = stack_through(ranges, other, part);
    const Range* telling = most_telling(ranges, stack);
    const bool collects = telling != nullptr && ranges.task_of(*telling) == Task::kCollection;
    // Two threads in Python frames take turns, and only their calls show whose turn it was.
    const bool runs_python = interprets(trace_, ranges, stack) && own_steps < 4 &&
                             (!interpreting || ranges.starting_in(other, part).size() >= 16);
    if (!collects && !runs_python) continue;
    Slice& slice = emit(part, collects ? Cause::kGcPause : Cause::kGilWait, Basis::kRange,
                        collects ? Confidence::kHigh : Confidence::kMedium, own);
    slice.chain = slice.chain.then({other, collects ? telling->name : name_for(trace_, stack)});
    return true;
  }
  return false;
}

void HostWalk::in_plain_range(const Interval& part, const Slice& otherwise) const {
  const RangeIndex& ranges = index_.ranges;
  const RangeStack stack = stack_through(ranges, id_, part);
  const Hop own{id_, name_for(trace_, stack)};
  const RangeKind kind = stack.empty() ? RangeKind::kAnnotation : stack[0]->kind;
  // An operator runs without the GIL.
  if (kind != RangeKind::kOperator && behind_python_thread(part, own, interprets(trace_, ranges, stack))) return;

  const Ns in_short_ranges = short_ranges_in(ranges, id_, part).covered;
  const bool own_words = !stack.empty() && kind == RangeKind::kAnnotation;
  if (const auto cause = own_words ? cause_of_task(task_suggested_by(trace_[own.call])) : std::nullopt) {
    emit(part, *cause, Basis::kRange, Confidence::kLow, own);
  } else if (kind != RangeKind::kAnnotation || in_short_ranges * 4 >= part.length()) {
    // Ranges do not show whether the thread had the CPU.
    emit(part, Cause::kHostCompute, Basis::kRange, Confidence::kMedium, own);
  } else if (part.length() >= kFrameworkOverhead || !ranges.has(id_, RangeKind::kOperator)) {
    emit(part, otherwise.cause, otherwise.basis, otherwise.confidence, own);
  }
}

}  // namespace gapscope
