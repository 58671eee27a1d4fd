// A thread of which the trace shows only ranges: operators, annotations and Python frames.
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A framework spends up to this long between two launches on its own bookkeeping.
constexpr Ns kFrameworkOverhead = 1 * kMs;
// A thread that wants the GIL asks for it only after 5 ms.
constexpr Ns kShortestGilWait = 4 * kMs;
// A thread that waits for the GIL begins hardly any calls, and one that has it between its turns begins many.
constexpr size_t kFewCalls = 4;
constexpr size_t kManyCalls = 16;
// A range gets a slice of its own if it has this share of the time, which bounds the slices of a gap.
constexpr double kLeastOwnShare = 0.02;
// Short operators that fill this share of a stretch show that the thread was at work through it.
constexpr double kAtWorkShare = 0.25;

using RangeStack = std::vector<const Range*>;

RangeStack stack_through(const RangeIndex& ranges, ThreadId thread, const Interval& part) {
  RangeStack stack = ranges.around(thread, middle_of(part));
  std::erase_if(stack, [&](const Range* range) { return !mostly_within(part, *range); });
  return stack;
}

// The range whose task outranks the others; the outermost of equals, which is the one that the program called.
const Range* most_telling(const Names& names, const RangeStack& stack) {
  const Range* best = nullptr;
  for (const Range* range : stack) {
    const Task task = names.task_of(*range);
    if (cause_of_task(task) && (best == nullptr || task >= names.task_of(*best))) best = range;
  }
  return best;
}

// What the short ranges within a part add up to.
struct ShortRanges {
  Ns covered = 0;
  const Range* telling = nullptr;  // one of a task that fills most of the part
};

ShortRanges short_ranges_in(const IndexedTrace& index, ThreadId thread, const Interval& part) {
  ShortRanges found;
  std::map<Task, Ns> by_task;
  std::map<Task, const Range*> longest;
  Ns reached = part.start;
  Ns told = part.start;
  for (const Range& range : index.ranges.starting_in(thread, part)) {
    if (range.end > part.end) continue;
    if (range.kind != RangeKind::kAnnotation && range.end > reached) {
      found.covered += range.end - std::max(reached, range.start);
      reached = range.end;
    }
    if (const Task task = index.names.task_of(range); cause_of_task(task) && range.start >= told) {
      by_task[task] += range.length();
      if (longest[task] == nullptr || range.length() > longest[task]->length()) longest[task] = &range;
      told = range.end;
    }
  }
  if (const auto [task, time] = heaviest(by_task); is_most_of(time, part.length())) found.telling = longest[task];
  return found;
}

// The innermost range; but of nested operators the one that the program called, and none for its own Python frame,
// which is given as the function.
StringId name_for(const Trace& trace, const Names& names, const RangeStack& stack) {
  if (stack.empty()) return StringId::kEmpty;
  size_t at = 0;
  while (at + 1 < stack.size() && is_tensor_operator(trace[stack[at]->name]) &&
         is_tensor_operator(trace[stack[at + 1]->name])) {
    ++at;
  }
  return names.innermost(stack[at]->stack).is_own ? StringId::kEmpty : stack[at]->name;
}

bool interprets(const Trace& trace, const Names& names, const RangeStack& stack) {
  return !stack.empty() && stack[0]->kind == RangeKind::kPythonCall &&
         trace[stack[0]->stack].front().file != StringId::kEmpty && most_telling(names, stack) == nullptr;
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
  const Ns shortest = std::max<Ns>(kNoticeable, kLeastOwnShare * part.length());
  std::vector<Ns> cuts = {part.start, part.end};
  const auto cut_at = [&](const Range& range) {
    if (const Interval inside = intersect(range, part); inside.length() >= shortest) {
      cuts.insert(cuts.end(), {inside.start, inside.end});
    }
  };
  for (const Range* range : index_.ranges.around(id_, part.start)) cut_at(*range);
  for (const Range& range : index_.ranges.starting_in(id_, part)) cut_at(range);
  std::sort(cuts.begin(), cuts.end());
  const bool framework = index_.ranges.has(id_, RangeKind::kOperator) || index_.ranges.has(id_, RangeKind::kPythonCall);
  for (size_t i = 1; i < cuts.size(); ++i) {
    const Interval piece{cuts[i - 1], cuts[i]};
    if (piece.length() < kNegligible || in_telling_range(piece)) continue;
    if (!framework || part.length() >= kFrameworkOverhead) in_plain_range(piece, otherwise);
  }
}

bool HostWalk::in_telling_range(const Interval& part) const {
  const Range* range = most_telling(names_, stack_through(index_.ranges, id_, part));
  if (range == nullptr) range = short_ranges_in(index_, id_, part).telling;
  if (range == nullptr) return false;
  const Task task = names_.task_of(*range);
  const Hop own{id_, range->name};
  if (task != Task::kThreadWait) {
    emit(part, *cause_of_task(task), Basis::kRange, Confidence::kHigh, own).task = task;
    return true;
  }
  if (const auto holder = find({*range, id_, nullptr, Awaited::kPythonLock})) {
    hand_over(part, own, *holder);
  } else {
    emit(part, Cause::kLockWait, Basis::kRange, Confidence::kMedium, own).task = task;
  }
  return true;
}

// Another Python thread that collected garbage, or ran Python code while this one stood still.
bool HostWalk::behind_python_thread(const Interval& part, const Hop& own, bool interpreting) const {
  const RangeIndex& ranges = index_.ranges;
  if (part.length() < kShortestGilWait) return false;
  const size_t own_steps = ranges.starting_in(id_, part).size();
  for (const ThreadId other : index_.active.during(part)) {
    if (!ranges.has(other, RangeKind::kPythonCall)) continue;
    if (other == id_ || waiting_.contains(other) || trace_[other].pid != thread().pid) continue;
    const RangeStack stack = stack_through(ranges, other, part);
    const Range* telling = most_telling(names_, stack);
    const bool collects = telling != nullptr && names_.task_of(*telling) == Task::kCollection;
    // Two threads in Python frames take turns, and only their calls show whose turn it was.
    const bool runs_python = interprets(trace_, names_, stack) && own_steps < kFewCalls &&
                             (!interpreting || ranges.starting_in(other, part).size() >= kManyCalls);
    if (!collects && !runs_python) continue;
    Slice& slice = emit(part, collects ? Cause::kGcPause : Cause::kGilWait, Basis::kRange,
                        collects ? Confidence::kHigh : Confidence::kMedium, own);
    slice.chain = slice.chain.then({other, collects ? telling->name : name_for(trace_, names_, stack)});
    return true;
  }
  return false;
}

void HostWalk::in_plain_range(const Interval& part, const Slice& otherwise) const {
  const RangeIndex& ranges = index_.ranges;
  const RangeStack stack = stack_through(ranges, id_, part);
  const Hop own{id_, name_for(trace_, names_, stack)};
  const RangeKind kind = stack.empty() ? RangeKind::kAnnotation : stack[0]->kind;
  // An operator runs without the GIL.
  if (kind != RangeKind::kOperator && behind_python_thread(part, own, interprets(trace_, names_, stack))) return;

  const Ns in_short_ranges = short_ranges_in(index_, id_, part).covered;
  const bool own_words = !stack.empty() && kind == RangeKind::kAnnotation;
  if (const auto cause = own_words ? cause_of_task(task_suggested_by(trace_[own.call])) : std::nullopt) {
    emit(part, *cause, Basis::kRange, Confidence::kLow, own);
  } else if (kind != RangeKind::kAnnotation || in_short_ranges >= kAtWorkShare * part.length()) {
    // Ranges do not show whether the thread had the CPU.
    emit(part, Cause::kHostCompute, Basis::kRange, Confidence::kMedium, own);
  } else if (part.length() >= kFrameworkOverhead || !ranges.has(id_, RangeKind::kOperator)) {
    emit(part, otherwise.cause, otherwise.basis, otherwise.confidence, own);
  }
}

}  // namespace gapscope
