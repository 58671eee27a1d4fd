#include "analyzers/diagnose/index/range_index.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {

RangeIndex::RangeIndex(const Trace& trace) : trace_(trace) {
  std::vector<bool> seen(trace.strings.size());
  std::vector<bool> backward(trace.strings.size());
  for (const ThreadId id : thread_ids(trace)) {
    const auto& ranges = trace[id].ranges;
    Nesting& nesting = threads_.emplace_back();
    nesting.parents.reserve(ranges.size());
    for (const Range& range : ranges) {
      uint32_t parent = static_cast<uint32_t>(nesting.parents.size()) - 1;
      while (parent != kNoParent && ranges[parent].end <= range.start) parent = nesting.parents[parent];
      nesting.parents.push_back(parent);

      const auto name = static_cast<size_t>(range.name);
      if (!seen[name]) {
        seen[name] = true;
        backward[name] = is_backward_operator(trace[range.name]);
      }
      nesting.kinds |= 1U << static_cast<int>(range.kind);
      if (range.kind == RangeKind::kOperator) ++(backward[name] ? nesting.backward_operators : nesting.operators);
    }
  }
  find_backward_threads();
}

void RangeIndex::find_backward_threads() {
  // On the CPU the engine runs on the calling thread, which then has the program's own operators as well.
  const auto runs_backward = [&](ThreadId id) { return threads_[static_cast<size_t>(id)].backward_operators > 0; };
  std::map<int64_t, std::pair<size_t, ThreadId>> callers;
  for (const ThreadId id : thread_ids(trace_)) {
    const size_t operators = threads_[static_cast<size_t>(id)].operators;
    const bool may_call = !runs_backward(id) || trace_[id].tid == trace_[id].pid;
    auto& best = callers[trace_[id].pid];
    if (operators > 0 && may_call) best = std::max(best, {operators + trace_[id].cuda_calls.size(), id});
  }
  for (const ThreadId id : thread_ids(trace_)) {
    const auto [weight, caller] = callers[trace_[id].pid];
    if (!runs_backward(id) || weight == 0 || caller == id) continue;
    auto& passes = backward_.emplace_back(Backward{id, caller}).passes;
    // A pass goes on for as long as the caller begins nothing.
    for (const Range& range : trace_[id].ranges) {
      if (range.kind == RangeKind::kPythonCall) continue;
      if (!passes.empty() &&
          (range.start <= passes.back().end || starting_in(caller, {passes.back().end, range.start}).empty())) {
        passes.back().end = std::max(passes.back().end, range.end);
      } else {
        passes.push_back(range);
      }
    }
  }
}

void RangeIndex::visit_around(ThreadId thread, Ns time, const auto& visit) const {
  // Python stops at 1,000 frames. Looking no further keeps a trace of absurd depth from taking quadratic time.
  constexpr int kDeepest = 2000;
  const auto& ranges = trace_[thread].ranges;
  const auto& parents = threads_[static_cast<size_t>(thread)].parents;
  uint32_t index = static_cast<uint32_t>(starting_in(thread, {-kForever, time + 1}).size()) - 1;
  for (int depth = 0; index != kNoParent && depth < kDeepest; index = parents[index], ++depth) {
    if (ranges[index].end > time && !visit(ranges[index])) return;
  }
}

std::vector<const Range*> RangeIndex::around(ThreadId thread, Ns time) const {
  std::vector<const Range*> stack;
  visit_around(thread, time, [&](const Range& range) { return stack.push_back(&range), true; });
  return stack;
}

StackId RangeIndex::python_stack_at(ThreadId thread, Ns time) const {
  StackId stack = StackId::kNone;
  visit_around(thread, time, [&](const Range& range) { return (stack = range.stack) == StackId::kNone; });
  return stack;
}

std::span<const Range> RangeIndex::starting_in(ThreadId thread, const Interval& window) const {
  const auto& ranges = trace_[thread].ranges;
  const auto from = [&](Ns time) {
    return std::partition_point(ranges.begin(), ranges.end(), [&](const Range& range) { return range.start < time; });
  };
  return {from(window.start), from(std::max(window.start, window.end))};
}

}  // namespace gapscope
