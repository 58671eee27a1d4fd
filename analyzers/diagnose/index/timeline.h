// Questions about one thread's time.
#pragma once

#include "analyzers/diagnose/index/scales.h"
#include "collectors/model/trace.h"
#include "collectors/support/shares.h"

namespace gapscope {

// Cuts `window` into the parts inside events and those between them, in order of time.
template <typename Event, typename Inside, typename Between>
void partition(const std::vector<Event>& events, Interval window, Inside inside, Between between) {
  if (window.empty()) return;
  for (const Event& event : overlapping(events, window)) {
    const Interval part = intersect(event, window);
    if (part.empty()) continue;
    if (part.start > window.start) between(Interval{window.start, part.start});
    inside(event, part);
    window.start = part.end;
  }
  if (!window.empty()) between(window);
}

constexpr bool mostly_within(const Interval& window, const Interval& known) {
  return is_most_of(overlap(window, known), window.length());
}

inline Ns time_on_cpu(const Thread& thread, const Interval& window) {
  return overlap(window, thread.scheduling_known) - covered(thread.off_cpu, intersect(window, thread.scheduling_known));
}

inline bool mostly_on_cpu(const Thread& thread, const Interval& window) {
  return is_most_of(time_on_cpu(thread, window), window.length());
}

constexpr Ns middle_of(const Interval& interval) { return interval.start + interval.length() / 2; }

inline std::span<const Sample> samples_in(const Thread& thread, const Interval& window) {
  const auto from = [&](Ns time) {
    return std::partition_point(thread.samples.begin(), thread.samples.end(),
                                [&](const Sample& sample) { return sample.time < time; });
  };
  return {from(window.start), from(window.end)};
}

// The event that covers most of `window`.
template <typename Event>
const Event* longest_in(const std::vector<Event>& events, const Interval& window) {
  const Event* longest = nullptr;
  for (const Event& event : overlapping(events, window)) {
    if (longest == nullptr || overlap(event, window) > overlap(*longest, window)) longest = &event;
  }
  return longest;
}

// The name of the innermost range that covers most of `part`.
inline StringId range_around(const Thread& thread, const Interval& part) {
  constexpr ptrdiff_t kLookedBack = 2000;
  const Ns middle = middle_of(part);
  auto range = std::partition_point(thread.ranges.begin(), thread.ranges.end(),
                                    [&](const Range& r) { return r.start <= middle; });
  for (const auto first = range - std::min(kLookedBack, range - thread.ranges.begin()); range != first;) {
    if (mostly_within(part, *--range)) return range->name;
  }
  return StringId::kEmpty;
}

// When a blocked thread was let go: the end of its last long stretch off the CPU. The call returns a little later.
inline Ns resume_time(const Thread& thread, const Interval& wait) {
  constexpr double kLongPart = 0.1;  // of the wait; a shorter stretch is a preemption on the way back
  Ns resumed = wait.end;
  for (const OffCpu& off : overlapping(thread.off_cpu, wait)) {
    if (off.end <= wait.end && off.length() >= kLongPart * wait.length()) resumed = off.end;
  }
  return resumed;
}

// for (ThreadId id : thread_ids(trace))
inline auto thread_ids(const Trace& trace) {
  struct Cursor {
    uint32_t index;
    ThreadId operator*() const { return static_cast<ThreadId>(index); }
    void operator++() { ++index; }
    bool operator!=(const Cursor& other) const { return index != other.index; }
  };
  struct All {
    uint32_t count;
    Cursor begin() const { return {0}; }
    Cursor end() const { return {count}; }
  };
  return All{static_cast<uint32_t>(trace.threads.size())};
}

}  // namespace gapscope
