#include "analyzers/diagnose/cases/rhythm.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A burst's gaps lie at least this many times closer together than the bursts do.
constexpr double kBurstContrast = 4;
// A beat may be missed, as when a queue hides one stall, but not many in a row.
constexpr int64_t kMostBeats = 3;

struct Burst : Occurrence {
  int64_t gaps = 1;
};

std::vector<Burst> joined(const std::vector<Occurrence>& occurrences, Ns within) {
  std::vector<Burst> bursts;
  for (const Occurrence& next : occurrences) {
    if (bursts.empty() || next.start - bursts.back().end > within) {
      bursts.push_back({next});
    } else {
      bursts.back().end = next.end;
      bursts.back().lost += next.lost;
      ++bursts.back().gaps;
    }
  }
  return bursts;
}

// The distances between gaps fall into two groups if they come in bursts. Of the places where the sorted distances
// jump, the one that leaves the fewest bursts wins, as long as the bursts leave most of the time free.
std::vector<Burst> as_bursts(const std::vector<Occurrence>& occurrences) {
  std::vector<Ns> distances;
  for (size_t i = 1; i < occurrences.size(); ++i) distances.push_back(occurrences[i].start - occurrences[i - 1].end);
  std::sort(distances.begin(), distances.end());
  for (size_t apart = 2; apart < distances.size(); ++apart) {
    const Ns inner = distances[distances.size() - apart - 1];
    const Ns outer = distances[distances.size() - apart];
    if (outer == 0) break;
    if (static_cast<double>(outer) < kBurstContrast * static_cast<double>(inner)) continue;
    auto bursts = joined(occurrences, inner);
    Ns inside = 0;
    for (size_t i = 0; i + 1 < bursts.size(); ++i) inside += bursts[i].length();
    if (inside * 3 <= (bursts.back().start - bursts.front().start) * 2) return bursts;
  }
  return joined(occurrences, -1);
}

// Distances that are whole numbers of one beat.
struct Beat {
  double length = 0;
  std::vector<int64_t> multiples;  // for each distance; 0 where it is off the beat

  explicit operator bool() const { return length > 0; }
};

Beat find_beat(const std::vector<int64_t>& distances, double tolerance) {
  // The lower median, so that missed beats do not raise it.
  std::vector<int64_t> sorted = distances;
  const auto guess = static_cast<double>(quantile_in_place(sorted, 0.45));
  if (guess <= 0) return {};
  Beat beat;
  size_t on_beat = 0;
  size_t single = 0;
  double total = 0;
  for (const int64_t distance : distances) {
    const int64_t multiple = std::llround(static_cast<double>(distance) / guess);
    const bool fits = multiple >= 1 && multiple <= kMostBeats && std::abs(distance - multiple * guess) <= tolerance;
    beat.multiples.push_back(fits ? multiple : 0);
    on_beat += fits ? 1 : 0;
    single += fits && multiple == 1 ? 1 : 0;
    total += fits ? static_cast<double>(distance) : 0;
  }
  if (on_beat * 4 < distances.size() * 3 || single * 2 < distances.size()) return {};
  beat.length = total / static_cast<double>(std::accumulate(beat.multiples.begin(), beat.multiples.end(), int64_t{0}));
  return beat;
}

// How far apart the distances lie, for each beat, among those on `beat`.
double range_on(const Beat& beat, const std::vector<int64_t>& distances) {
  std::vector<double> each;
  for (size_t i = 0; i < distances.size(); ++i) {
    if (beat.multiples[i] > 0)
      each.push_back(static_cast<double>(distances[i]) / static_cast<double>(beat.multiples[i]));
  }
  return quantile_in_place(each, 0.95) - quantile_in_place(each, 0.05);
}

// A stall that is set off by a count, but on another thread, may strike a step late. The next distance then makes up
// for it, so the stalls never drift from their places; under a clock they do.
bool only_jitters(const std::vector<int64_t>& counts) {
  const int64_t usual = median(counts);
  int64_t drift = 0;
  int64_t lowest = 0;
  int64_t highest = 0;
  for (const int64_t count : counts) {
    drift += count - usual;
    lowest = std::min(lowest, drift);
    highest = std::max(highest, drift);
  }
  return drift == 0 && highest - lowest <= 1;
}

// A thread that sleeps for a fixed time after each stall lets the same number of steps pass, if the steps are even.
bool fits_restarted_timer(const std::vector<Burst>& stalls, Ns step_ns) {
  std::vector<Ns> pauses;
  for (size_t i = 1; i < stalls.size(); ++i) pauses.push_back(stalls[i].start - stalls[i - 1].end);
  return static_cast<bool>(find_beat(pauses, std::max(1.2 * step_ns, 0.03 * median(pauses))));
}

std::optional<Cadence> cadence_of(const std::vector<Burst>& stalls, Ns step_ns, Ns blur) {
  if (stalls.size() < 3) return std::nullopt;
  std::vector<int64_t> times;
  std::vector<int64_t> counts;
  for (size_t i = 1; i < stalls.size(); ++i) {
    times.push_back(stalls[i].start - stalls[i - 1].start);
    counts.push_back(stalls[i].step - stalls[i - 1].step);
  }
  // A stall can show only between two steps, so its start wanders by a step. Two distances must agree more closely.
  const auto typical = static_cast<double>(median(times));
  const auto step = static_cast<double>(step_ns);
  const double tolerance =
      stalls.size() == 3 ? 0.01 * typical : std::clamp(1.2 * step + 2.0 * blur, 0.03 * typical, 0.1 * typical);
  const Beat in_time = find_beat(times, tolerance);
  const Beat in_steps = step_ns > 0 && (stalls.size() > 3 || in_time) ? find_beat(counts, 0) : Beat{};
  if (!in_time && !in_steps) return std::nullopt;

  Cadence cadence{.driver = "unclear"};
  if (in_time) cadence.period_ns = std::llround(in_time.length);
  if (in_steps) cadence.every_steps = std::llround(in_steps.length);
  if (step_ns == 0) return cadence;
  // The trace's edges cut the first and the last stall, and one that straddles two steps may be counted to either.
  const auto steps_passed = static_cast<double>(stalls.back().step - stalls.front().step);
  if (in_time && std::abs(in_time.length - step) <= 0.1 * step && std::abs(steps_passed - std::ssize(counts)) <= 1)
    return Cadence{cadence.period_ns, 1, std::nullopt, "unclear"};
  if (in_time && !std::ranges::all_of(stalls, &Burst::counted)) return cadence;
  if (!in_time) {
    cadence.driver = "count";
    return cadence;
  }
  // Compare the two on the stalls where both can be judged, in steps.
  const Beat& common = in_steps && in_steps.length > 1 && range_on(in_time, counts) < 1 ? in_steps : in_time;
  const double time_wander = range_on(common, times) / step;
  const double count_wander = range_on(common, counts);
  if (in_steps && count_wander == 0 && time_wander > 2.5) {
    cadence = {std::nullopt, cadence.every_steps, std::nullopt, "count"};
  } else if (count_wander > 0 && cadence.every_steps != 1 &&
             (count_wander >= 0.75 * time_wander || time_wander <= 2.5) && !only_jitters(counts)) {
    cadence = {cadence.period_ns, std::nullopt, std::nullopt, "clock"};
  }
  return cadence;
}

// The median stall of each quarter of the run must be longer than that of the one before.
std::optional<double> growth_of(const std::vector<Ns>& losses) {
  constexpr size_t kQuarters = 4;
  constexpr size_t kFewestInQuarter = 2;
  constexpr double kLeastStep = 1.1;
  constexpr double kLeastGrowth = 1.75;
  if (losses.size() < kQuarters * kFewestInQuarter) return std::nullopt;
  std::vector<double> medians;
  for (size_t i = 0; i < kQuarters; ++i) {
    medians.push_back(median<double>(
        {losses.begin() + i * losses.size() / kQuarters, losses.begin() + (i + 1) * losses.size() / kQuarters}));
    if (i > 0 && medians[i] < kLeastStep * medians[i - 1]) return std::nullopt;
  }
  const double growth = medians.back() / medians.front();
  return growth >= kLeastGrowth ? std::optional(growth) : std::nullopt;
}

}  // namespace

// Half of the lost time lies in gaps of at least the reference size. A gap a fifth of that size still counts as long.
Ns long_loss_threshold(std::vector<Ns>& losses) {
  std::sort(losses.begin(), losses.end(), std::greater<>());
  const Ns half = std::accumulate(losses.begin(), losses.end(), Ns{0}) / 2;
  size_t reference = 0;
  for (Ns sum = losses.front(); sum < half; sum += losses[reference]) ++reference;
  // A few huge stalls, such as a first collection, must not hide a run of merely long ones.
  constexpr size_t kEnoughForRhythm = 4;
  if (reference + 1 < kEnoughForRhythm && losses.size() >= kEnoughForRhythm &&
      losses[kEnoughForRhythm - 1] >= 2 * kMs) {
    reference = kEnoughForRhythm - 1;
  }
  return losses[reference] / 5;
}

StallSizes sizes_of(std::vector<Ns>& losses) {
  const auto [typical, rare, worst] = quantiles_in_place(losses, {0.5, 0.99, 1.0});
  return {std::ssize(losses), std::ssize(losses), typical, rare, worst};
}

Rhythm find_rhythm(const std::vector<Occurrence>& occurrences, Ns step_ns, bool from_other_thread, Ns blur) {
  auto stalls = as_bursts(occurrences);
  auto cadence = cadence_of(stalls, step_ns, blur);
  const bool counts = cadence && cadence->driver == "count" && cadence->every_steps != 1;
  if (counts && from_other_thread && fits_restarted_timer(stalls, step_ns)) cadence->driver = "unclear";
  // Without a rhythm there is no reason to speak of bursts.
  if (!cadence && stalls.size() * 2 > occurrences.size()) stalls = joined(occurrences, -1);
  std::vector<Ns> losses;
  losses.reserve(stalls.size());
  for (const Burst& stall : stalls) losses.push_back(stall.lost);
  const auto growth = growth_of(losses);
  Rhythm rhythm{sizes_of(losses), cadence, growth};
  rhythm.sizes.gap_count = std::ssize(occurrences);
  return rhythm;
}

}  // namespace gapscope
