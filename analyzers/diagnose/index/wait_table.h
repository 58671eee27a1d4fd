#pragma once

#include "analyzers/diagnose/index/children.h"
#include "analyzers/diagnose/index/lined_up.h"
#include "analyzers/diagnose/index/range_index.h"

namespace gapscope {

// Who ended each wait, or holds what it is for, in whichever process. Every rule asks here. A row is the edge that the
// trace records, where it has one, and is otherwise inferred as it is asked for. Safe for concurrent use.
class WaitTable {
 public:
  WaitTable(const Trace& trace, const Names& names, const Pauses& pauses, const ActiveThreads& active,
            const RangeIndex& ranges)
      : trace_(trace),
        names_(names),
        active_(active),
        ranges_(ranges),
        lined_up_(trace, names, pauses, active),
        children_(trace) {}

  // Threads in `waiting` are not considered, since they are waiting for this one.
  std::optional<Wake> find(const Wait& wait, const Chain& waiting = {}) const;

  // The same, from the trace's own edges and ties alone.
  std::optional<Wake> recorded(const Wait& wait, const Chain& waiting) const {
    return edge_of(wait) != nullptr ? waker_of(wait, waiting) : tied_to(wait, waiting);
  }
  bool timed_out(const Wait& wait) const {
    const WaitEdge* edge = edge_of(wait);
    return edge != nullptr && edge->by == ThreadId::kNone;
  }

  // By when the thread had been woken: its waker must have run to do that. The rest of the wait is one for a CPU.
  Ns woken_by(const Wait& wait) const;

  // ThreadId::kNone if nobody is found.
  ThreadId thread_behind(const Wait& wait) const { return find(wait).value_or(Wake{}).thread; }

 private:
  const WaitEdge* edge_of(const Wait& wait) const;
  std::optional<Wake> waker_of(const Wait& wait, const Chain& waiting) const;
  std::optional<Wake> waker_or_child(const Wait& wait, const Chain& waiting) const;

  // holders.cpp
  std::optional<Wake> likely_waker(const Wait& wait, const Chain& waiting) const;
  std::optional<Wake> tied_to(const Wait& wait, const Chain& waiting) const;
  std::vector<ThreadId> others_in_process(const Wait& wait, const Chain& waiting) const;
  std::optional<Wake> gil_holder(const Wait& wait) const;
  std::optional<Wake> rival_in_driver(const Wait& wait, const Chain& waiting) const;
  std::optional<Wake> last_of_team(const Wait& wait, const Chain& waiting) const;
  std::optional<Wake> python_finisher(const Wait& wait, const Chain& waiting) const;

  const Trace& trace_;
  const Names& names_;
  const ActiveThreads& active_;
  const RangeIndex& ranges_;
  const LinedUp lined_up_;
  const Children children_;
};

}  // namespace gapscope
