#pragma once

#include "analyzers/diagnose/blame/children.h"
#include "analyzers/diagnose/blame/compiling.h"
#include "analyzers/diagnose/blame/host_events.h"
#include "analyzers/diagnose/blame/launches.h"
#include "analyzers/diagnose/blame/range_index.h"
#include "analyzers/diagnose/blame/wakers.h"

namespace gapscope {

// A trace with the read-only indexes that blame looks things up in.
struct IndexedTrace {
  IndexedTrace(const Trace& indexed, const Names& meanings)
      : trace(indexed),
        names(meanings),
        pauses(trace, names),
        wakers(trace, names, pauses),
        launches(trace, names),
        ranges(trace),
        children(trace),
        compiling(trace, names, ranges),
        events(trace) {}

  const Trace& trace;
  const Names& names;
  const Pauses pauses;
  const Wakers wakers;
  const Launches launches;
  const RangeIndex ranges;
  const Children children;
  const Compiling compiling;
  const HostEvents events;
};

}  // namespace gapscope
