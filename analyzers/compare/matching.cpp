#include "analyzers/compare/matching.h"

#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/wording.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/shares.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr double kOtherAmount = 1.5;  // of work, either way

bool computes(const PartKey& key) { return key.first == "kernel" || key.first == "graph"; }

// Whether most of the kernels that both have run about as often in each. Nothing if they have none in common.
std::optional<bool> counts_agree(const StepCost& a, const StepCost& b, double tolerance) {
  int64_t shared = 0;
  int64_t agreeing = 0;
  for (const auto& [key, part] : a.parts) {
    const double other = b.part(key).count;
    if (!computes(key) || other <= 0) continue;
    ++shared;
    agreeing += std::abs(part.count - other) <= tolerance * std::max(part.count, other) ? 1 : 0;
  }
  return shared > 0 ? std::optional(is_most_of(agreeing, shared)) : std::nullopt;
}

std::string marker_text(const StepSummary& steps) { return "“" + shortened(steps.name, kLongestWorkName) + "”"; }

// Empty if a step is the same thing in both.
std::string step_mismatch(const Side& base, const Side& run) {
  const StepSummary& ours = base.cost.marker;
  const StepSummary& theirs = run.cost.marker;
  // A fix moves the loop's line.
  const auto place = [](const StepSummary& one) {
    return one.source == "loop_line" ? one.name.substr(0, one.name.find(':')) : one.name;
  };
  const bool same_sign = ours.source == theirs.source && place(ours) == place(theirs);
  const bool is_a_guess = ours.source == "gpu_work" || ours.name != theirs.name;
  if (same_sign && !is_a_guess) return "";
  if (counts_agree(base.cost, run.cost, 0.25).value_or(same_sign)) return "";
  return fmt::format("a step of {} (marked by {}) does not run the same kernels as a step of {} (marked by {})",
                     base.label, marker_text(ours), run.label, marker_text(theirs));
}

// Empty if the two whole runs did the same work.
std::string run_mismatch(const Side& base, const Side& run) {
  if (base.report->estimated || run.report->estimated) return "steps cannot be seen from outside the process";
  const auto has_kernels = [](const Side& side) {
    return std::ranges::any_of(side.cost.parts, [](auto& part) { return computes(part.first); });
  };
  if (counts_agree(base.cost, run.cost, 0.02).value_or(!has_kernels(base) && !has_kernels(run))) return "";
  return fmt::format("{} has no repeating steps, and the whole runs did not do the same work",
                     has_steps(*base.report) ? run.label : base.label);
}

std::string first_mismatch(const std::vector<Side>& sides, const auto& mismatch) {
  for (const Side& side : sides) {
    if (std::string why = &side != sides.data() ? mismatch(sides.front(), side) : ""; !why.empty()) return why;
  }
  return "";
}

double amount_of(const StepCost::Part& part) { return part.count * static_cast<double>(part.one.size); }

}  // namespace

void choose_unit(const std::vector<Run>& runs, std::vector<Side>& sides) {
  const auto set_all = [&](std::string_view unit, const auto& cost_of) {
    for (Side& side : sides) {
      side.unit = unit;
      side.cost = cost_of(side);
    }
  };
  const auto units_of = [&](const Side& side) {
    return runs[side.run].units ? runs[side.run].units : side.cost.marker.units;
  };
  const auto whole = [](const Side& side) { return step_cost(*side.report, false); };
  set_all(kPerStep, [](const Side& side) { return step_cost(*side.report, has_steps(*side.report)); });
  if (std::ranges::all_of(sides, [&](const Side& side) { return units_of(side) > 0; }))
    return set_all(kPerUnit, [&](const Side& side) { return side.cost.divided_by(*units_of(side)); });
  const bool stepped = std::ranges::all_of(sides, [](const Side& side) { return side.cost.steps > 0; });
  const std::string of_steps = stepped ? first_mismatch(sides, step_mismatch) : "";
  if (stepped && of_steps.empty()) return;
  set_all(kPerRun, whole);
  const std::string of_runs = first_mismatch(sides, run_mismatch);
  if (of_runs.empty()) return;
  set_all(kPerSecond, [](const Side& side) { return side.cost.divided_by(side.cost.ns / kSecond); });
  for (Side& side : sides) side.mismatch = stepped ? of_steps : of_runs;
}

// Most kernels must have grown or shrunk alike, and the input with them: a fix may spare the GPU work, too.
std::optional<double> work_ratio(const Side& base, const Side& run) {
  if (base.unit != kPerStep) return std::nullopt;
  const auto ratio_of = [&](const PartKey& key) {
    return share_of(amount_of(run.cost.part(key)), amount_of(base.cost.part(key)));
  };
  std::vector<double> ratios;
  for (const auto& [key, part] : base.cost.parts) {
    if (key.first == "kernel" && ratio_of(key) > 0) ratios.push_back(ratio_of(key));
  }
  constexpr double kLeastInput = 256;  // bytes; less is a few scalars
  const bool has_input = std::min(base.cost.input_bytes, run.cost.input_bytes) >= kLeastInput;
  const double input = has_input ? run.cost.input_bytes / base.cost.input_bytes : 0;
  const bool grows = input > 0 ? input > 1 : median(ratios) > 1;
  const auto differs = [&](double ratio) { return grows ? ratio >= kOtherAmount : ratio <= 1 / kOtherAmount; };
  const auto all = std::ssize(ratios);
  std::erase_if(ratios, std::not_fn(differs));
  // Where the input agrees, a few kernels are enough, since those that update the weights stay as they are.
  if (has_input)
    return differs(input) && !ratios.empty() && std::ssize(ratios) * 4 >= all ? std::optional(input) : std::nullopt;
  return ratios.size() >= 2 && std::ssize(ratios) * 2 >= all ? std::optional(median(ratios)) : std::nullopt;
}

std::vector<Unseen> unseen_by(const Side& other, const Side& side) {
  constexpr double kAboutAsLong = 0.8;
  constexpr double kSureWithRhythm = 1.1;  // times that it should have come
  constexpr double kSureWithout = 3;
  const auto length_of = [](const Side& one) { return one.cost.times * one.cost.ns; };
  // A stall may recur by time or by step count, and after a fix the same number of steps takes less time.
  const double by_time = length_of(other) / length_of(side);
  const double by_count = side.unit == kPerSecond ? by_time : other.cost.times / side.cost.times;
  std::vector<Unseen> unseen;
  const auto consider = [&](Unseen what, int64_t count, const std::optional<Cadence>& cadence) {
    const std::string driver = cadence ? cadence->driver : "";
    // A trace that holds five stalls may be nearly six periods long.
    const double times = cadence && cadence->period_ns
                             ? share_of(side.report->devices.front().after_warm_up().span_ns, *cadence->period_ns)
                             : count;
    const double length = driver == "clock" ? by_time : driver == "count" ? by_count : std::max(by_time, by_count);
    if (length < kAboutAsLong && length * times < (cadence ? kSureWithRhythm : kSureWithout))
      unseen.push_back(std::move(what));
  };
  const auto share = [&](Ns time) { return side.cost.ns * share_of(time, side.report->steady_span_ns()); };
  for (const Finding& finding : side.report->findings) {
    const auto is_like = [&](const Finding& one) {
      return one.cause == finding.cause && !one.warm_up && one.stalls.worst_ns * 4 >= finding.stalls.median_ns;
    };
    if (!finding.normal && !finding.warm_up && finding.stalls.count > 0 &&
        std::ranges::none_of(other.report->findings, is_like))
      consider({finding.cause, title_of_finding(finding), share(finding.lost_ns)}, finding.stalls.count,
               finding.cadence);
  }
  const std::vector<Phase>& theirs = other.report->devices.front().phases;
  for (const Phase& phase : side.report->devices.front().phases) {
    if (phase.count > 0 && std::ranges::count(theirs, phase.name, &Phase::name) == 0)
      consider({"", phase.name, share((phase.span_ns - phase.idle_ns) * std::ssize(side.report->devices))}, phase.count,
               Cadence{});
  }
  return unseen;
}

}  // namespace gapscope
