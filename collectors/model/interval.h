#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <vector>

#include "collectors/support/sorting.h"

namespace gapscope {

using Ns = int64_t;

constexpr Ns kUs = 1'000;
constexpr Ns kMs = 1'000'000;
constexpr Ns kSecond = 1'000'000'000;
// Times lie within ±kForever (36 years) of a trace's origin, so that sums and differences cannot overflow.
constexpr Ns kForever = Ns{1} << 60;

// Half open: [start, end).
struct Interval {
  Ns start = 0;
  Ns end = 0;

  constexpr Ns length() const { return end - start; }
  constexpr bool empty() const { return end <= start; }
  constexpr bool contains(Ns time) const { return start <= time && time < end; }
  constexpr bool operator==(const Interval&) const = default;
};

constexpr Interval kAllTime{-kForever, kForever};

// The common part; empty if there is none.
constexpr Interval intersect(const Interval& a, const Interval& b) {
  const Ns start = std::max(a.start, b.start);
  return {start, std::max(start, std::min(a.end, b.end))};
}

// The least that holds both. Start from kNoTime to get that of many.
constexpr Interval kNoTime{kForever, -kForever};
constexpr Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.start, b.start), std::max(a.end, b.end)};
}

constexpr Ns overlap(const Interval& a, const Interval& b) { return intersect(a, b).length(); }

// The events that reach into `window`. They must be sorted and must not overlap one another.
// `near` is the index of an event close to the window, where one is known.
template <typename Event>
std::span<const Event> overlapping(const std::vector<Event>& events, const Interval& window,
                                   std::optional<size_t> near = {}) {
  const auto over = [&](const Event& e) { return e.end <= window.start; };
  const auto first = near ? partition_point_near(events.begin(), events.end(), events.begin() + *near, over)
                          : std::partition_point(events.begin(), events.end(), over);
  return {first,
          partition_point_near(first, events.end(), first, [&](const Event& e) { return e.start < window.end; })};
}

// The event in progress at `time`, under the same conditions.
template <typename Event>
const Event* event_at(const std::vector<Event>& events, Ns time) {
  const auto found = overlapping(events, {time, time + 1});
  return found.empty() ? nullptr : &found.front();
}

// How much of `window` the events cover, under the same conditions.
template <typename Event>
Ns covered(const std::vector<Event>& events, const Interval& window) {
  if (events.size() == 1) return overlap(events.front(), window);  // as a span nearly always is
  Ns total = 0;
  for (const Event& event : overlapping(events, window)) total += overlap(event, window);
  return total;
}

// The same time as sorted intervals that neither overlap nor touch.
std::vector<Interval> merged(std::vector<Interval> intervals);

// What is left of `from` without `holes`. Both must be merged.
std::vector<Interval> subtract(const std::vector<Interval>& from, const std::vector<Interval>& holes);

}  // namespace gapscope
