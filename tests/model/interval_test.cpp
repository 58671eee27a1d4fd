#include "collectors/model/interval.h"

#include <bitset>
#include <catch2/catch.hpp>
#include <random>

namespace gapscope {
namespace {

// The properties are checked against one bit for each nanosecond of a short timeline.
constexpr Ns kTicks = 200;
using Ticks = std::bitset<kTicks>;

Ticks ticks_of(const std::vector<Interval>& intervals) {
  Ticks ticks;
  for (const auto& interval : intervals) {
    for (Ns t = interval.start; t < interval.end; ++t) ticks.set(t);
  }
  return ticks;
}

std::vector<Interval> random_intervals(std::mt19937& random) {
  std::vector<Interval> intervals(random() % 40);
  for (auto& interval : intervals) {
    interval.start = random() % kTicks;
    interval.end = std::min<Ns>(kTicks, interval.start + random() % 9);
  }
  return intervals;
}

}  // namespace

TEST_CASE("merged keeps the same time, sorted and apart") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const auto input = random_intervals(random);
    const auto result = merged(input);
    REQUIRE(ticks_of(result) == ticks_of(input));
    for (size_t i = 1; i < result.size(); ++i) REQUIRE(result[i - 1].end < result[i].start);
  }
}

TEST_CASE("subtract is the set difference") {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    const auto from = merged(random_intervals(random));
    const auto holes = merged(random_intervals(random));
    REQUIRE(ticks_of(subtract(from, holes)) == (ticks_of(from) & ~ticks_of(holes)));
  }
}

TEST_CASE("overlapping and covered agree with a plain scan") {
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    const auto events = merged(random_intervals(random));
    const Ns start = random() % kTicks;
    const Interval window{start, start + 1 + static_cast<Ns>(random() % (kTicks - start))};
    std::vector<Interval> expected;
    std::copy_if(events.begin(), events.end(), std::back_inserter(expected),
                 [&](const Interval& event) { return overlap(event, window) > 0; });
    const auto found = overlapping(events, window);
    REQUIRE(std::vector<Interval>(found.begin(), found.end()) == expected);
    REQUIRE(covered(events, window) == static_cast<Ns>((ticks_of(events) & ticks_of({window})).count()));
    REQUIRE((event_at(events, start) != nullptr) == ticks_of(events).test(start));
  }
}

}  // namespace gapscope
