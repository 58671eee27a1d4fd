#include "analyzers/compare/compare.h"

#include <fmt/core.h>

#include "analyzers/compare/candidates.h"
#include "analyzers/compare/difference.h"
#include "analyzers/compare/machines.h"
#include "analyzers/compare/matching.h"
#include "analyzers/compare/odd_value.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// The runs that have GPU work under this name. The others get a warning.
std::vector<Side> sides_of(const std::vector<Run>& runs, const std::string& name, std::vector<std::string>& warnings) {
  std::vector<Side> sides;
  for (const Run& run : runs) {
    const auto found = run.reports.find(name);
    if (found == run.reports.end() || step_cost(found->second, false).ns <= 0) {
      warnings.push_back(fmt::format("{} has no {}{}.", run.label, found == run.reports.end() ? "report" : "GPU work",
                                     for_workload(name)));
      continue;
    }
    sides.push_back({&run - runs.data(), run.label, &found->second});
    for (const std::string& warning : found->second.warnings)
      warnings.push_back(fmt::format("In {}{}: {}", run.label, for_workload(name), warning));
  }
  if (sides.size() >= 2) choose_unit(runs, sides);
  return sides;
}

RunFigures figures_of(const Side& side, const Side& first) {
  const StepCost& cost = side.cost;
  RunFigures figures{side.run, cost.steps, cost.ns, std::nullopt, cost.p10_ns, cost.median_ns, cost.p90_ns};
  if (cost.error_ns) figures.noise_ns = cost.noise_of(*cost.error_ns);
  for (const auto& [key, part] : cost.parts) figures.idle += key.first == "idle" ? part.ns / cost.ns : 0;
  figures.change = side.unit == kPerSecond ? 0 : cost.ns / first.cost.ns - 1;
  if (&side != &first) figures.doubt = split_difference(first, side).doubt;
  return figures;
}

Difference difference_of(const std::vector<Run>& runs, const Side& base, const Side& run, bool odd) {
  Difference difference = split_difference(base, run);
  if (difference.verdict != "unclear") explain_by_machine(runs, {base.run, run.run, odd}, difference);
  difference.findings = finding_changes(base, run);
  if (difference.verdict != "unclear") difference.warnings = workload_warnings(base, run, difference.work_ratio);
  // A finding that is merely smaller on another machine was not fixed.
  const bool other_machine = !difference.candidates.empty() || !difference.unexplained.empty();
  const auto is_gone = [](const FindingChange& change) { return change.status == "gone"; };
  const bool comparable = difference.verdict != "unclear" && !difference.work_ratio &&
                          !base.report->serves_requests() && !run.report->serves_requests();
  if (!odd && comparable &&
      (!other_machine || std::any_of(difference.findings.begin(), difference.findings.end(), is_gone))) {
    difference.gain = gain_of(base, difference);
  }
  return difference;
}

// The odd one out against a typical run, if there is one; else each run against the first.
void add_differences(const std::vector<Run>& runs, const std::vector<Side>& sides, Workload& workload) {
  std::vector<double> times;
  std::vector<double> noises;
  for (const RunFigures& figures : workload.runs) {
    times.push_back(figures.step_ns);
    noises.push_back(figures.noise_ns.value_or(0) / figures.step_ns);
  }
  if (const auto odd = odd_value(times, median(noises))) {
    // The typical run is the median, which is never the odd one.
    const Side& typical = sides[std::find(times.begin(), times.end(), median(times)) - times.begin()];
    Difference difference = difference_of(runs, typical, sides[*odd], true);
    if (difference.verdict != "noise" && difference.verdict != "unclear") {
      workload.odd_one_out = difference.run;
      workload.summary =
          fmt::format("{} is the odd one out of {}. {}", sides[*odd].label, sides.size(), difference.summary);
      workload.differences = {std::move(difference)};
      return;
    }
  }
  for (size_t i = 1; i < sides.size(); ++i)
    workload.differences.push_back(difference_of(runs, sides[0], sides[i], false));
  const auto [fastest, slowest] = std::minmax_element(times.begin(), times.end());
  workload.summary =
      sides.size() == 2 || sides[0].unit == kPerSecond
          ? workload.differences[0].summary
          : fmt::format("No single run stands out of {}: a {} takes from {} ({}) to {} ({}).", sides.size(),
                        workload.unit, time_text(*fastest), sides[fastest - times.begin()].label, time_text(*slowest),
                        sides[slowest - times.begin()].label);
}

Workload workload_of(const std::vector<Run>& runs, const std::string& name, const std::vector<Side>& sides) {
  Workload workload{name, std::string(sides[0].unit)};
  for (const Side& side : sides) workload.runs.push_back(figures_of(side, sides[0]));
  add_differences(runs, sides, workload);
  if (workload.unit == kPerStep) workload.rhythms = settle_rhythms(sides);
  return workload;
}

// The run that is the odd one in more than half of the workloads and measurements that have one.
std::optional<int64_t> mostly_odd(const Comparison& comparison, int64_t& times) {
  std::map<int64_t, int64_t> votes;
  int64_t all = 0;
  const auto vote = [&](const auto& rows) {
    for (const auto& row : rows) {
      if (!row.odd_one_out) continue;
      ++votes[*row.odd_one_out];
      ++all;
    }
  };
  vote(comparison.workloads);
  vote(comparison.measurements);
  const auto [run, count] = heaviest(votes);
  times = count;
  return count * 2 > all ? std::optional(run) : std::nullopt;
}

std::string overall_summary(const Comparison& comparison, int64_t times_odd) {
  const auto& workloads = comparison.workloads;
  if (workloads.size() == 1) return (workloads[0].name.empty() ? "" : workloads[0].name + ": ") + workloads[0].summary;
  if (comparison.odd_one_out) {
    return fmt::format("{} is the odd one out of {}: it stands apart in {} of {} timings.",
                       comparison.runs[*comparison.odd_one_out], comparison.runs.size(), times_odd,
                       workloads.size() + comparison.measurements.size());
  }
  std::vector<std::string> sentences;
  if (!workloads.empty() && comparison.runs.size() == 2) {
    std::map<std::string, int64_t> verdicts;
    for (const Workload& workload : workloads) ++verdicts[workload.differences[0].verdict];
    sentences.push_back(fmt::format("{} is slower than {} in {} of {}, faster in {}, and alike or within noise in {}.",
                                    comparison.runs[1], comparison.runs[0], verdicts["slower"],
                                    count_text(std::ssize(workloads), "program"), verdicts["faster"],
                                    verdicts["same"] + verdicts["noise"]));
    if (verdicts["unclear"] > 0) sentences.back() += fmt::format(" For {} there is no verdict.", verdicts["unclear"]);
  } else if (comparison.runs.size() > 2) {
    sentences.push_back(fmt::format("No single run stands out of {}.", comparison.runs.size()));
  }
  if (const auto& rows = comparison.measurements; !rows.empty()) {
    sentences.push_back(
        fmt::format("The probes differ in {} of {}.",
                    std::count_if(rows.begin(), rows.end(), [](const auto& row) { return row.differs; }),
                    count_text(std::ssize(rows), "measurement")));
  }
  if (sentences.empty()) return "There are no times to compare.";
  return sentences.size() == 1 ? sentences[0] : sentences[0] + " " + sentences[1];
}

void add_survey_candidates(const std::vector<Run>& runs, Comparison& comparison) {
  if (const auto odd = comparison.odd_one_out) {
    comparison.candidates = explain_measurements(runs, {*odd == 0 ? 1 : 0, *odd, true});
    return;
  }
  for (int64_t run = 1; run < std::ssize(runs); ++run) {
    for (Candidate& candidate : explain_measurements(runs, {0, run})) {
      if (runs.size() > 2) candidate.difference += " on " + runs[run].label;
      comparison.candidates.push_back(std::move(candidate));
    }
  }
}

}  // namespace

Comparison compare(const std::vector<Run>& runs) {
  Comparison comparison;
  std::map<std::string, int> names;
  for (const Run& run : runs) {
    comparison.runs.push_back(run.label);
    for (const auto& [name, report] : run.reports) ++names[name];
  }
  for (const auto& [name, count] : names) {
    const std::vector<Side> sides = sides_of(runs, name, comparison.warnings);
    if (sides.size() >= 2) comparison.workloads.push_back(workload_of(runs, name, sides));
  }
  comparison.facts = differing_facts(runs);
  comparison.measurements = measurement_rows(runs);
  if (!names.empty() && heaviest(names).second < 2 && comparison.measurements.empty()) {
    throw UserError("no report has the same file name in two of the folders; pass the report files instead");
  }
  int64_t times_odd = 0;
  comparison.odd_one_out = mostly_odd(comparison, times_odd);
  add_survey_candidates(runs, comparison);
  comparison.summary = overall_summary(comparison, times_odd);
  return comparison;
}

}  // namespace gapscope
