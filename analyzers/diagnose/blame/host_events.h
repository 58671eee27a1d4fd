#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analyzers/diagnose/blame/slice.h"
#include "collectors/model/trace.h"

namespace gapscope {

// What the program says about itself, in a log or in NVTX markers, weighed against the gaps.
class HostEvents {
 public:
  // The events of one name, whatever numbers it holds, on one thread.
  struct Series {
    ThreadId thread = ThreadId::kNone;
    StringId name{};
    std::optional<Cause> cause;
    bool cause_is_stated = false;  // and not just suggested by the name
    bool is_marker = false;
    std::vector<Interval> times;  // merged
    int64_t count = 0;            // of its events that are long enough to matter, within the GPU's span
    int64_t lined_up = 0;         // of those, how many fill a gap and end with it
  };

  explicit HostEvents(const Trace& trace);

  // Renames the slices of one gap that the trace leaves vague and an event explains.
  void weigh(const Interval& gap, std::vector<Slice>& slices) const;

  const std::vector<Series>& series() const { return series_; }

 private:
  struct Event : Interval {
    uint32_t series = 0;
  };

  void collect(const Trace& trace);
  void count_coincidences(const Trace& trace);
  const Event* best_coincidence(const Interval& gap) const;
  std::optional<Slice> explained(const Slice& slice, const Event& event, const Interval& gap) const;

  std::vector<Series> series_;
  std::vector<Event> by_end_;
  std::map<ThreadId, std::vector<Event>> by_thread_;  // without overlaps: the innermost event keeps the time
  std::vector<Event> holding_all_;                    // likewise; those that stop every thread
};

}  // namespace gapscope
