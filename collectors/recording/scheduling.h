// From counters and fault samples to the events that the analysis reads. Each takes a thread of a finished trace.
#pragma once

#include <vector>

#include "collectors/model/trace.h"

namespace gapscope::recording {

// How a thread's counters moved over an interval; they were seen unmoved until `seen_unmoved`.
struct CounterStep : Interval {
  Ns seen_unmoved = 0;
  Ns ran = 0;
  Ns queued = 0;
  int64_t faults = 0;
  int64_t user_ticks = 0;
  int64_t system_ticks = 0;
};

// When the thread was off the CPU, and why. `waits` are its calls that block by nature.
// `throttled` is merged; some kernels do not count throttled time as time in the queue.
std::vector<OffCpu> off_cpu_from_counters(const Thread& thread, const std::vector<CounterStep>& steps,
                                          const std::vector<Interval>& waits, const std::vector<Interval>& throttled);

// The stretches in which page faults, and not its own code, kept the thread busy.
std::vector<Interval> faulting_from_counters(const Thread& thread, const std::vector<CounterStep>& steps);
std::vector<Interval> faulting_from_samples(const Thread& thread, std::vector<Interval> quick_faults, Ns sample_period);

}  // namespace gapscope::recording
