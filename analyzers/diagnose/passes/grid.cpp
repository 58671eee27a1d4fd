#include "analyzers/diagnose/passes/grid.h"

#include <cmath>
#include <numeric>
#include <set>

#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Windows's default, and Linux's CONFIG_HZ of 100, 250, 300, 500, 600, 750 and 1,000. Longest first, since ends that
// lie on one grid also lie on its fractions.
constexpr Ns kTicks[] = {15'625'000, 10 * kMs, 4 * kMs, 3'333'333, 2 * kMs, 1'666'667, 1'333'333, kMs};
constexpr Ns kQuotaPeriod = 100 * kMs;

// On an idle CPU, wake-ups by the tick differ by no more than this.
constexpr Ns kSteadyWakeUp = 80 * kUs;
// On a busy one, an end counts as on the grid within this time, or this share of a short tick.
constexpr Ns kLatestWakeUp = 400 * kUs;
constexpr double kLoosestGrid = 0.1;
// The share of the ends that must lie on the grid. Data that does arrive ends the others.
constexpr double kLeastOnGrid = 0.8;
constexpr size_t kFewestWaits = 6;
constexpr size_t kFewestThrottlings = 4;
// In ticks. Rounding does not matter to a longer wait, and cannot make waits differ by more.
constexpr int kLongestRounded = 8;
constexpr int kWidestSpread = 2;
// In ticks. A short timeout ends with the second tick at the latest, and its loop comes round by the next but one.
constexpr int kLongestShortTimeout = 3;
constexpr int kLongestRound = 4;
// The multiples of a shorter tick lie so close that a steady source would often match one.
constexpr Ns kShortestTellingTick = 3 * kMs;

bool is_round_rate(Ns period) {
  constexpr Ns kRoundPeriod = 5 * kMs;
  constexpr double kClockError = 0.002;  // a camera at 29.97 Hz counts as 30
  const double hertz = static_cast<double>(kSecond) / static_cast<double>(period);
  return period % kRoundPeriod == 0 || std::abs(hertz - std::round(hertz)) < kClockError * hertz;
}

std::vector<Ns> lengths_of(const std::vector<Interval>& waits) {
  std::vector<Ns> lengths;
  lengths.reserve(waits.size());
  for (const Interval& wait : waits) lengths.push_back(wait.length());
  return lengths;
}

// From each end to the next: unlike the ends themselves, these do not drift against the kernel's clock.
std::vector<Ns> distances_between_ends(const std::vector<Interval>& waits) {
  std::vector<Ns> ends;
  ends.reserve(waits.size());
  for (const Interval& wait : waits) ends.push_back(wait.end);
  return differences(ends);
}

// The distinct numbers of grid steps in the distances, or none if over a fifth of them miss the grid.
std::set<int64_t> steps_on_grid(const std::vector<Ns>& distances, Ns grid, Ns tolerance) {
  std::set<int64_t> steps;
  size_t hits = 0;
  for (const Ns distance : distances) {
    const int64_t nearest = (distance + grid / 2) / grid;
    if (nearest == 0 || std::abs(distance - nearest * grid) > tolerance) continue;
    steps.insert(nearest);
    ++hits;
  }
  return hits >= kLeastOnGrid * distances.size() ? steps : std::set<int64_t>{};
}

}  // namespace

bool vary_in_length(const std::vector<Interval>& waits, Ns tick) {
  constexpr double kLeastSpread = 0.25;  // of a tick: more than wake-ups differ by
  auto lengths = lengths_of(waits);
  return quantile_in_place(lengths, 0.9) - quantile_in_place(lengths, 0.1) >= kLeastSpread * tick;
}

std::optional<Ns> infer_tick(std::vector<Interval> waits, bool tick_based) {
  waits = merged(std::move(waits));
  if (waits.size() < kFewestWaits) return std::nullopt;
  const auto distances = distances_between_ends(waits);
  auto lengths = lengths_of(waits);
  const Ns spread = quantile_in_place(lengths, 0.9) - quantile_in_place(lengths, 0.1);
  const Ns typical = quantile_in_place(lengths, 0.5);

  for (const Ns tick : kTicks) {
    if (typical > kLongestRounded * tick || spread > kWidestSpread * tick) continue;
    const auto steps = steps_on_grid(distances, tick, std::min<Ns>(kLoosestGrid * tick, kLatestWakeUp));
    // A steady source also gives ends on a grid: its own period, of which all distances are multiples.
    const int64_t common =
        std::accumulate(steps.begin(), steps.end(), int64_t{0}, [](int64_t a, int64_t b) { return std::gcd(a, b); });
    const bool rounded = common == 1 && steps.size() >= (tick_based ? 2 : 3) && vary_in_length(waits, tick);
    const bool back_to_back = tick_based && !steps.empty() && median(distances) <= kLongestRound * tick &&
                              typical < kLongestShortTimeout * tick;
    // A loop of steady length locks onto the tick, and then looks like a source. But sources run at round rates.
    const bool locked_on = tick > kShortestTellingTick && steps.size() == 1 && typical < kLongestShortTimeout * tick &&
                           !is_round_rate(common * tick) && !steps_on_grid(distances, tick, kSteadyWakeUp).empty();
    if (rounded || back_to_back || locked_on) return tick;
  }
  return std::nullopt;
}

bool ends_on_quota_period(std::vector<Interval> stretches) {
  constexpr Ns kShortestThrottling = 5 * kMs;  // a shorter stretch is more likely another task's time slice
  std::erase_if(stretches,
                [](const Interval& off) { return off.length() < kShortestThrottling || off.length() > kQuotaPeriod; });
  stretches = merged(std::move(stretches));
  return stretches.size() >= kFewestThrottlings &&
         steps_on_grid(distances_between_ends(stretches), kQuotaPeriod, kMs).contains(1);
}

}  // namespace gapscope
