#include "collectors/model/origin.h"

#include "collectors/support/statistics.h"

namespace gapscope {

void move_origin_to_start(Trace& trace) {
  constexpr Ns kYear = kSecond * 3600 * 24 * 365;
  std::vector<Ns> some_starts;
  for_each_event_list(trace, [&](const auto& events) {
    for (size_t i = 0; i < events.size(); i += events.size() / 256 + 1) some_starts.push_back(events[i].start);
  });
  if (some_starts.empty()) return;
  const Ns typical = std::clamp(median(std::move(some_starts)), -kLargestClockTime, kLargestClockTime);
  const Interval plausible{typical - kYear, typical + kYear};

  Ns origin = typical;
  for_each_event_list(trace, [&](const auto& events) {
    for (const Interval& event : events) {
      if (plausible.contains(event.start)) origin = std::min(origin, event.start);
    }
  });
  for_each_event_list(trace, [&](auto& events) {
    for (Interval& event : events) {
      const bool keep = plausible.contains(event.start) && plausible.contains(event.end);
      event = keep ? Interval{event.start - origin, event.end - origin} : Interval{1, 0};
    }
  });
  trace.origin = origin;
}

}  // namespace gapscope
