#pragma once

#include "analyzers/causes/cause.h"
#include "analyzers/diagnose/index/chain.h"

namespace gapscope {

enum class Awaited : uint8_t {
  kWake,   // whatever ends a blocking call, or time off the CPU in a call that was not traced
  kStart,  // of the thread itself
  kGil,
  kDriverLock,
  kTeam,        // the end of a parallel region
  kPythonLock,  // of which the trace shows only a Python call
  kRunner,      // any thread of the process that works through the wait, such as the one that runs a callback
};

struct Wait : Interval {
  ThreadId thread = ThreadId::kNone;
  const OsCall* call = nullptr;
  Awaited awaited = Awaited::kWake;
};

// The thread that ended a wait, or that holds what it is for.
struct Wake {
  ThreadId thread = ThreadId::kNone;
  Ns release = 0;  // when its activity ended
  Link link;
  Confidence confidence = Confidence::kHigh;
  bool holds_lock = false;  // as opposed to making what the waiter needs
};

}  // namespace gapscope
