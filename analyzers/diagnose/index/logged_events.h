#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analyzers/causes/cause.h"
#include "collectors/model/trace.h"

namespace gapscope {

// What the program says about itself, in a log or in NVTX markers, and how well each kind of event lines up with the
// gaps.
class LoggedEvents {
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

    std::string label(const Trace& trace) const;  // of a marker, without its prefix
    bool holds_all_threads() const { return cause_is_stated && definition_of(*cause).holds_all_threads; }
  };

  struct Event : Interval {
    uint32_t series = 0;
  };

  explicit LoggedEvents(const Trace& trace);

  const std::vector<Series>& series() const { return series_; }
  const Series& series_of(const Event& event) const { return series_[event.series]; }

  // These have no overlaps: the innermost event keeps the time.
  const std::vector<Event>& on_thread(ThreadId thread) const;
  const std::vector<Event>& holding_all() const { return holding_all_; }

  // Of the events that fill the gap and end with it, the one whose kind does so most reliably.
  const Event* best_coincidence(const Interval& gap) const;

  // Logs count in milliseconds, so they cannot speak about much less.
  static constexpr Ns kShortestTold = kMs / 2;
  // How far from a gap's end an event may end, and still be what ended the gap.
  static Ns slack_for(const Interval& gap);

 private:
  void collect(const Trace& trace);
  void count_coincidences(const Trace& trace);

  std::vector<Series> series_;
  std::vector<Event> by_end_;
  std::map<ThreadId, std::vector<Event>> by_thread_;
  std::vector<Event> holding_all_;
};

}  // namespace gapscope
