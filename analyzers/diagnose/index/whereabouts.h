#pragma once

#include <functional>

#include "analyzers/diagnose/index/chain.h"
#include "analyzers/diagnose/index/range_index.h"

namespace gapscope {

// The time that a sighting stands for: it reaches halfway to its neighbours.
Interval reach_of(const Thread& thread, const Sighting& sighting);

// Where a thread stood, whether the trace has each of its Python calls or looks at it now and then.
class Whereabouts {
 public:
  using Visit = std::function<void(StackId stack, Ns weight)>;

  Whereabouts(const Trace& trace, const RangeIndex& ranges) : trace_(trace), ranges_(ranges) {}

  bool knows(ThreadId thread) const {
    return thread != ThreadId::kNone &&
           (!trace_[thread].sightings.empty() || ranges_.has(thread, RangeKind::kPythonCall));
  }

  // The stacks of the hop's thread in its call or, if it is in none, within `when`. Most short stretches hold no
  // sighting, so one that does weighs for those too: over many, the weights add up to the time.
  void visit(const Hop& hop, const Interval& when, const Visit& visit) const;

  // The heaviest of them.
  StackId stack_of(const Hop& hop, const Interval& when) const;

 private:
  Interval time_of(const Hop& hop, const Interval& when) const;

  const Trace& trace_;
  const RangeIndex& ranges_;
};

}  // namespace gapscope
