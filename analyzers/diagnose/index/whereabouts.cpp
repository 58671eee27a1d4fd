#include "analyzers/diagnose/index/whereabouts.h"

#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {

Interval reach_of(const Thread& thread, const Sighting& sighting) {
  const Sighting* const at = &sighting;
  return {at == &thread.sightings.front() ? at->start : middle_of({at[-1].end, at->start}),
          at == &thread.sightings.back() ? at->end : middle_of({at->end, at[1].start})};
}

Interval Whereabouts::time_of(const Hop& hop, const Interval& when) const {
  const Thread& thread = trace_[hop.thread];
  if (hop.cuda_call != Hop::kNoCall) return thread.cuda_calls[hop.cuda_call];
  const OsCall* call = hop.call != StringId::kEmpty ? longest_in(thread.os_calls, when) : nullptr;
  // A call that only stands for a run of fast ones holds other code too, but so does the slice.
  return call != nullptr && call->name == hop.call ? *call : when;
}

void Whereabouts::visit(const Hop& hop, const Interval& when, const Visit& visit) const {
  if (!knows(hop.thread)) return;
  const Thread& thread = trace_[hop.thread];
  const Interval time = time_of(hop, when);
  if (thread.sightings.empty()) return visit(ranges_.python_stack_at(hop.thread, middle_of(time)), when.length());

  // One that reaches beyond the time may have seen what came before or after.
  const auto tells = [&](const Sighting& one) { return one.start >= time.start && one.end <= time.end; };
  const auto seen = overlapping(thread.sightings, time);
  const auto count = std::ranges::count_if(seen, tells);
  double total = 0;
  for (const Sighting& one : seen) total += tells(one) ? overlap(reach_of(thread, one), time) : 0;
  for (const Sighting& one : seen) {
    if (!tells(one) || total == 0) continue;
    const Interval reach = reach_of(thread, one);
    const double unseen_alike = count == 1 ? std::max(1.0, static_cast<double>(reach.length()) / time.length()) : 1;
    visit(one.stack, std::llround(overlap(reach, time) / total * when.length() * unseen_alike));
  }
}

StackId Whereabouts::stack_of(const Hop& hop, const Interval& when) const {
  std::map<StackId, Ns> weights;
  visit(hop, when, [&](StackId stack, Ns weight) { weights[stack] += weight; });
  return heaviest(weights).first;
}

}  // namespace gapscope
