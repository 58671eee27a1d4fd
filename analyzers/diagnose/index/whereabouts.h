#pragma once

#include <functional>

#include "analyzers/diagnose/index/chain.h"
#include "analyzers/diagnose/index/range_index.h"
#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// A thread's stack at a given time, whether the trace has every Python call or only stack samples (sightings).
class Whereabouts {
 public:
  using Visit = std::function<void(StackId stack, Ns weight)>;
  // Sampling a deep stack takes longer than a launch, so where no single call is at fault, a sample counts at its
  // midpoint.
  enum class Focus : uint8_t { kOneCall, kAllCode };

  Whereabouts(const Trace& trace, const Names& names, const RangeIndex& ranges);

  bool knows(ThreadId thread) const { return thread != ThreadId::kNone && known_[static_cast<size_t>(thread)]; }

  // The stacks of the hop's thread in its call or, if it is in none, within `when`. Most short stretches contain no
  // sample, so a sample is weighted to cover those too: over many stretches, the weights add up to the time. A backward
  // pass gets the stack of the thread that started it.
  void visit(const Hop& hop, const Interval& when, const Visit& visit, Focus focus = Focus::kOneCall) const;

  // The heaviest of them.
  StackId stack_of(const Hop& hop, const Interval& when) const;

 private:
  Interval time_of(const Hop& hop, const Interval& when) const;

  void visit_own(ThreadId id, const Interval& time, Ns weight, Focus focus, const Visit& visit) const;

  const Trace& trace_;
  const Names& names_;
  const RangeIndex& ranges_;
  std::vector<bool> known_;
};

}  // namespace gapscope
