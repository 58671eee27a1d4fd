#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/difference.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// As logarithms of ratios between two runs.
constexpr double kHolds = 0.04;     // a distance between stalls that moves less is the same
constexpr double kOtherRate = 0.1;  // rates that differ less cannot tell clock from count

// From one stall to the next, on three scales.
struct Spacing {
  const Side* side;
  double ns;
  double steps;
  double bytes;  // copied to the GPU; 0 if none are
  std::string driver;
};

std::optional<Spacing> spacing_of(const Side& side, const Finding& finding) {
  if (!finding.cadence || side.cost.steps == 0) return std::nullopt;
  const Cadence& cadence = *finding.cadence;
  const double ns = cadence.period_ns ? *cadence.period_ns : cadence.every_steps.value_or(0) * side.cost.ns;
  const double steps = cadence.every_steps ? *cadence.every_steps : ns / side.cost.ns;
  // What comes once a step has no rhythm of its own.
  if (ns <= 0 || steps < 1.5) return std::nullopt;
  const StepCost::Part uploads = side.cost.part({"copy", "copy to device"});
  return Spacing{&side, ns, steps, steps * uploads.count * uploads.one.size, cadence.driver};
}

double log_distance(double a, double b) { return a > 0 && b > 0 ? std::abs(std::log(a / b)) : 0; }

// How far apart the two runs' rates are, in steps or in data.
double rate_distance(const Spacing& a, const Spacing& b) {
  return std::max(log_distance(a.steps / a.ns, b.steps / b.ns), log_distance(a.bytes / a.ns, b.bytes / b.ns));
}

std::optional<RhythmVerdict> rhythm_verdict(const std::string& cause, const Spacing& a, const Spacing& b) {
  const double rates = rate_distance(a, b);
  const double tolerance = std::max(kHolds, rates / 8);
  const bool time_holds = log_distance(a.ns, b.ns) <= tolerance;
  const bool steps_hold = log_distance(a.steps, b.steps) <= tolerance;
  const bool has_data = a.bytes > 0 && b.bytes > 0;
  const bool data_holds = has_data && log_distance(a.bytes, b.bytes) <= tolerance;
  const auto spacing = [&](const Spacing& one) {
    return fmt::format("every {} ({}{}) in {}", time_text(one.ns), count_text(std::llround(one.steps), "step"),
                       has_data ? ", " + bytes_text(one.bytes) : "", one.side->label);
  };
  const auto verdict = [&](const char* driver, const char* words, const char* advice = "") {
    return RhythmVerdict{
        cause, driver,
        fmt::format("{} {}: it comes {} and {}.{}", title_of_cause(cause), words, spacing(a), spacing(b), advice)};
  };
  if (rates < kOtherRate || (time_holds && (steps_hold || data_holds))) {
    if (a.driver != "unclear" || b.driver != "unclear") return std::nullopt;
    return verdict("unclear", "may follow the clock or the data",
                   " To tell which, run again at a very different rate, such as half.");
  }
  if (time_holds) return verdict("clock", "follows the clock, not the data");
  if (steps_hold) return verdict("count", "follows the step count, not the clock");
  if (data_holds) return verdict("count", "follows the amount of data, not the clock");
  return verdict("neither", "follows neither the clock nor the data alone");
}

}  // namespace

std::vector<RhythmVerdict> settle_rhythms(const std::vector<Side>& sides) {
  std::map<std::string, std::vector<Spacing>> by_cause;
  for (const Side& side : sides) {
    for (const Finding& finding : side.report->findings) {
      const auto spacing = finding.normal ? std::nullopt : spacing_of(side, finding);
      auto& spacings = by_cause[finding.cause];
      if (spacing && (spacings.empty() || spacings.back().side != &side)) spacings.push_back(*spacing);
    }
  }
  std::vector<RhythmVerdict> verdicts;
  for (const auto& [cause, spacings] : by_cause) {
    if (spacings.size() < 2) continue;
    std::pair<size_t, size_t> widest{0, 1};
    for (size_t i = 0; i < spacings.size(); ++i) {
      for (size_t j = i + 1; j < spacings.size(); ++j) {
        if (rate_distance(spacings[i], spacings[j]) > rate_distance(spacings[widest.first], spacings[widest.second]))
          widest = {i, j};
      }
    }
    if (auto verdict = rhythm_verdict(cause, spacings[widest.first], spacings[widest.second]))
      verdicts.push_back(*verdict);
  }
  return verdicts;
}

}  // namespace gapscope
