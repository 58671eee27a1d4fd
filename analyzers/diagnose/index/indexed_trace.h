#pragma once

#include "analyzers/diagnose/index/launches.h"
#include "analyzers/diagnose/index/logged_events.h"
#include "analyzers/diagnose/index/task_stretches.h"
#include "analyzers/diagnose/index/wait_table.h"
#include "analyzers/diagnose/index/whereabouts.h"

namespace gapscope {

// A trace with the read-only indexes that the rules look things up in.
struct IndexedTrace {
  IndexedTrace(const Trace& indexed, const Names& meanings)
      : trace(indexed),
        names(meanings),
        active(trace, names),
        pauses(trace, names),
        ranges(trace),
        waits(trace, names, pauses, active, ranges),
        launches(trace, names),
        whereabouts(trace, names, ranges),
        tasks(trace, names),
        events(trace) {}

  const Trace& trace;
  const Names& names;
  const ActiveThreads active;
  const Pauses pauses;
  const RangeIndex ranges;
  const WaitTable waits;
  const Launches launches;
  const Whereabouts whereabouts;
  const TaskStretches tasks;
  const LoggedEvents events;
};

}  // namespace gapscope
