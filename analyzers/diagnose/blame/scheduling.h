// What the scheduler's events say about a thread that did not run.
#pragma once

#include "analyzers/diagnose/blame/wakers.h"

namespace gapscope {

// The thread that had the CPU instead.
struct Hog {
  ThreadId thread = ThreadId::kNone;
  bool took_cpu = false;       // it came in as the victim left
  bool gave_cpu_back = false;  // it left as the victim came back
};

Hog find_hog(const Trace& trace, ThreadId victim, const OffCpu& off);

// How many of the program's other threads stopped when this one did and resumed when it did, leaving out `except`.
int count_fellow_waiters(const Trace& trace, const Names& names, const Wait& wait, ThreadId except);

// The program's other thread that ran longest within `window`, if one ran for most of it.
ThreadId busiest_other_thread(const Trace& trace, const Names& names, ThreadId thread, const Interval& window);

}  // namespace gapscope
