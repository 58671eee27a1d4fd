#include "analyzers/diagnose/index/whereabouts.h"

#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {

Interval Whereabouts::time_of(const Hop& hop, const Interval& when) const {
  const Thread& thread = trace_[hop.thread];
  if (hop.cuda_call != Hop::kNoCall) return thread.cuda_calls[hop.cuda_call];
  const OsCall* call = hop.call != StringId::kEmpty ? longest_in(thread.os_calls, when) : nullptr;
  // A call that only stands for a run of fast ones holds other code too, but so does the slice.
  return call != nullptr && call->name == hop.call ? *call : when;
}

Whereabouts::Whereabouts(const Trace& trace, const Names& names, const RangeIndex& ranges)
    : trace_(trace), names_(names), ranges_(ranges) {
  const auto has_stacks = [&](ThreadId id) {
    return !trace[id].sightings.empty() || ranges.has(id, RangeKind::kPythonCall);
  };
  for (const ThreadId id : thread_ids(trace))
    known_.push_back(has_stacks(id) ||
                     (names.runs_backward(id) && has_stacks(names.process(trace[id].pid).main_thread)));
}

void Whereabouts::visit(const Hop& hop, const Interval& when, const Visit& visit, Focus focus) const {
  if (!knows(hop.thread)) return;
  const Interval time = focus == Focus::kOneCall ? time_of(hop, when) : when;
  bool in_python = !names_.runs_backward(hop.thread);
  visit_own(hop.thread, time, when.length(), focus, [&](StackId stack, Ns weight) {
    if (names_[stack].own == StackId::kNone && names_.runs_backward(hop.thread)) return;
    in_python = true;
    visit(stack, weight);
  });
  if (in_python) return;
  for (const ThreadId caller : names_.process(trace_[hop.thread].pid).threads) {
    if (caller == hop.thread || !knows(caller)) continue;
    visit_own(caller, time, when.length(), focus, [&](StackId stack, Ns weight) {
      if (names_[stack].task == Task::kBackward) visit(stack, weight);
    });
  }
}

void Whereabouts::visit_own(ThreadId id, const Interval& time, Ns weight, Focus focus, const Visit& visit) const {
  const Thread& thread = trace_[id];
  if (thread.sightings.empty()) return visit(ranges_.python_stack_at(id, middle_of(time)), weight);

  // One that reaches beyond the time may have seen what came before or after.
  const auto tells = [&](const Sighting& one) {
    return focus == Focus::kAllCode ? time.contains(middle_of(one)) : one.start >= time.start && one.end <= time.end;
  };
  const auto seen = overlapping(thread.sightings, time);
  const auto count = std::ranges::count_if(seen, tells);
  // A stack that does not change is recorded only now and then.
  constexpr Ns kStillFor = 50 * kMs;
  const auto next = std::ranges::lower_bound(thread.sightings, time.start, {}, &Sighting::start);
  if (count == 0 && time.length() >= kShortestStall && next != thread.sightings.begin() &&
      next != thread.sightings.end() && next[-1].stack == next->stack && next->start - next[-1].end >= kStillFor)
    return visit(next->stack, weight);
  double total = 0;
  for (const Sighting& one : seen) total += tells(one) ? overlap(reach_of(thread, one), time) : 0;
  for (const Sighting& one : seen) {
    if (!tells(one) || total == 0) continue;
    const Interval reach = reach_of(thread, one);
    const double unseen_alike = count == 1 ? std::max(1.0, static_cast<double>(reach.length()) / time.length()) : 1;
    visit(one.stack, std::llround(overlap(reach, time) / total * weight * unseen_alike));
  }
}

StackId Whereabouts::stack_of(const Hop& hop, const Interval& when) const {
  std::map<StackId, Ns> weights;
  visit(hop, when, [&](StackId stack, Ns weight) { weights[stack] += weight; });
  return heaviest(weights).first;
}

}  // namespace gapscope
