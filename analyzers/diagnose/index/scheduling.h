// What the scheduler's events say about a thread that did not run.
#pragma once

#include "analyzers/diagnose/index/active_threads.h"
#include "analyzers/diagnose/index/pauses.h"
#include "analyzers/diagnose/index/wait.h"

namespace gapscope {

// The thread that had the CPU instead.
struct Hog {
  ThreadId thread = ThreadId::kNone;
  bool took_cpu = false;       // it came in as the victim left
  bool gave_cpu_back = false;  // it left as the victim came back
};

Hog find_hog(const Trace& trace, const ActiveThreads& active, ThreadId victim, const OffCpu& off);

// How many of the program's other threads stopped when this one did and resumed when it did, leaving out `except`.
int count_fellow_waiters(const Trace& trace, const Names& names, const ActiveThreads& active, const Wait& wait,
                         ThreadId except);

// The program's other thread that ran longest during the wait, if one ran for most of it.
ThreadId busiest_other_thread(const Trace& trace, const Names& names, const ActiveThreads& active, const Wait& wait);

// A pool's threads also stop together, and resume when one that ran hands out work. But a collector makes no CUDA call,
// and where there is an OpenMP team, that is likelier than a collector with no name.
bool may_stop_the_world(const Trace& trace, const Names& names, const Pauses& pauses, ThreadId runner,
                        const Interval& stop);

// If this many other threads stop at the same time, it is no coincidence.
constexpr int kConvincingFellows = 2;

}  // namespace gapscope
