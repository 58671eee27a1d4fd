#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/matching.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

std::string main_reason(const Difference& difference) {
  const PartChange* part = main_part(difference);
  if (part == nullptr) return "";
  const double share = part->delta_ns() / (difference.run_ns - difference.base_ns);
  return fmt::format(" {} is in “{}” ({}).",
                     share > 1.1 || share < 0.5 ? "The largest change"
                     : share >= 0.99            ? "All of it"
                                                : "Most of it",
                     part_title(part->kind, part->name), signed_time_text(part->delta_ns()));
}

std::string times_text(const Side& base, double base_ns, double run_ns) {
  return fmt::format("{} {} against {}", time_text(run_ns),
                     base.unit == kPerRun ? "in all" : "a " + std::string(base.unit), time_text(base_ns));
}

void give_no_verdict(Difference& difference, std::string doubt, const std::string& known) {
  difference.verdict = "unclear";
  difference.summary = fmt::format("There is no verdict, since {}. {}", doubt, known);
  difference.doubt = std::move(doubt);
}

std::string idle_shares_text(const Side& base, const Side& run) {
  const auto idle = [](const Side& side) {
    return percent_text(share_of(side.report->steady_idle_ns(), side.report->steady_span_ns()));
  };
  return fmt::format("The GPU is idle for {} of the time in {}, and for {} in {}.", idle(base), base.label, idle(run),
                     run.label);
}

// If the steps do different amounts of work, the only clear cases are more work in less time and less work in more
// time.
bool doubts_the_work(const Side& base, const Side& run, Difference& difference) {
  const double ratio = (difference.work_ratio = work_ratio(base, run)).value_or(1);
  const double noise = std::max(difference.noise_ns.value_or(0) / base.cost.ns, kHardlyDiffers);
  if (ratio == 1 || (ratio > 1 ? difference.change < -noise : difference.change > noise)) return false;
  const double change = (1 + difference.change) / ratio - 1;
  give_no_verdict(difference,
                  fmt::format("a step of {} does about {} times as much work as a step of {}", run.label,
                              amount_text(ratio), base.label),
                  fmt::format("It takes {}. If only the batch size changed, {} is {}: {} for the same work. To get a "
                              "verdict, give each run's work per step (such as its batch size), as in --work 1,{}.",
                              times_text(base, base.cost.ns, run.cost.ns), run.label, change < 0 ? "faster" : "slower",
                              change_text(change), amount_text(ratio)));
  return true;
}

// The whole difference may lie in something rare that one run was too short to meet.
bool doubts_the_length(const Side& base, const Side& run, Difference& difference) {
  for (const auto& [short_one, long_one] : {std::pair{&run, &base}, {&base, &run}}) {
    const std::vector<Unseen> unseen = unseen_by(*short_one, *long_one);
    double time = 0;
    for (const Unseen& one : unseen) time += one.ns;
    const double saved = long_one->cost.ns - short_one->cost.ns;
    const double margin = std::max(difference.noise_ns.value_or(0), kHardlyDiffers * base.cost.ns);
    if (time < kHardlyDiffers * base.cost.ns || saved > time + margin || saved < -margin) continue;
    give_no_verdict(difference,
                    fmt::format("{} is too short to show whether it has “{}”, which occurs only occasionally in {}",
                                short_one->label, std::ranges::max(unseen, {}, &Unseen::ns).title, long_one->label),
                    fmt::format("It takes {}. Record for longer.", times_text(base, base.cost.ns, run.cost.ns)));
    return true;
  }
  return false;
}

// A few long steps can make the mean too noisy to judge while the median is still clear.
bool judges_by_medians(const Side& base, const Side& run, Difference& difference) {
  if (!base.cost.median_error_ns || !run.cost.median_error_ns || base.cost.median_ns <= 0) return false;
  const double change = share_of(run.cost.median_ns, base.cost.median_ns) - 1;
  const double noise =
      std::hypot(base.cost.noise_of(*base.cost.median_error_ns), run.cost.noise_of(*run.cost.median_error_ns));
  const bool is_clear =
      std::abs(change) >= std::max(2 * kHardlyDiffers, noise / static_cast<double>(base.cost.median_ns));
  // The mean must have moved by a good part of that too, or else the time has only gone to other steps.
  if (!is_clear || (run.cost.ns - base.cost.ns) / static_cast<double>(run.cost.median_ns - base.cost.median_ns) < 0.5)
    return false;
  difference.verdict = change > 0 ? "slower" : "faster";
  difference.summary = fmt::format(
      "{} is {} than {}: the median is {}, {}. The mean, which includes a few long steps, changes by {} ±{}.",
      run.label, difference.verdict, base.label, times_text(base, base.cost.median_ns, run.cost.median_ns),
      change_text(change), signed_percent_text(difference.change), percent_text(*difference.noise_ns / base.cost.ns));
  return true;
}

void judge_by_means(const Side& base, const Side& run, Difference& difference) {
  const double noise = difference.noise_ns.value_or(0) / base.cost.ns;
  const double size = std::abs(difference.change);
  const std::string times = times_text(base, base.cost.ns, run.cost.ns);
  const std::string change = signed_percent_text(difference.change);
  if (size <= noise && noise >= kHardlyDiffers) {
    if (judges_by_medians(base, run, difference)) return;
    difference.verdict = "noise";
    difference.summary =
        fmt::format("{} is within noise of {}: {} ({}, with noise of ±{}). Longer runs would tell more.", run.label,
                    base.label, times, change, percent_text(noise));
  } else if (size < kHardlyDiffers) {
    difference.verdict = "same";
    difference.summary = fmt::format("{} hardly differs from {}: {} ({}).", run.label, base.label, times, change);
  } else {
    difference.verdict = difference.change > 0 ? "slower" : "faster";
    difference.summary = fmt::format("{} is {} than {}: {}, {}.{}", run.label, difference.verdict, base.label, times,
                                     change_text(difference.change), main_reason(difference));
  }
}

}  // namespace

Difference split_difference(const Side& base, const Side& run) {
  Difference difference{.base = base.run, .run = run.run, .base_ns = base.cost.ns, .run_ns = run.cost.ns};
  difference.parts = part_changes(base.cost, run.cost);
  if (base.unit == kPerSecond) {
    give_no_verdict(difference, base.mismatch,
                    idle_shares_text(base, run) + " To get a verdict, put an NVTX range around each step.");
    return difference;
  }
  difference.change = run.cost.ns / base.cost.ns - 1;
  if (base.cost.error_ns && run.cost.error_ns)
    difference.noise_ns = std::hypot(base.cost.noise_of(*base.cost.error_ns), run.cost.noise_of(*run.cost.error_ns));
  if (!doubts_the_work(base, run, difference) && !doubts_the_length(base, run, difference))
    judge_by_means(base, run, difference);
  return difference;
}

}  // namespace gapscope
