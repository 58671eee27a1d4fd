#include "analyzers/pipeline/analyze.h"

#include <fmt/core.h>

#include "analyzers/findings/findings.h"
#include "analyzers/findings/missing_evidence.h"
#include "analyzers/findings/regroup.h"
#include "analyzers/observations/observations.h"
#include "analyzers/pipeline/gap_list.h"
#include "analyzers/profile/profile.h"
#include "analyzers/ranks/collectives.h"
#include "analyzers/ranks/merge.h"
#include "analyzers/words/quantities.h"
#include "collectors/support/parallel.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Healthy: idle for under 2% of the span, with no gap this long.
constexpr Ns kLongGap = 10 * kMs;

void describe_startup(const IndexedTrace& index, const Device& device, DeviceSummary& summary) {
  if (!index.trace.start) return;
  std::map<Cause, Ns> totals;
  for (const Slice& slice : blame_startup(index, device, *index.trace.start)) {
    summary.startup_ns += slice.length();
    if (!is_routine(slice.cause) && slice.confidence != Confidence::kLow) totals[slice.cause] += slice.length();
  }
  const auto [cause, time] = heaviest(totals);
  if (time * 2 > summary.startup_ns) summary.startup_cause = topic_of(cause).id;
}

DeviceSummary summary_of(const IndexedTrace& index, const DeviceGaps& gaps, const Steps& steps) {
  const Device& device = *gaps.device;
  DeviceSummary summary{device.id, device.name};
  if (!gaps.span.empty()) {
    summary.start_ns = gaps.span.front().start;
    summary.end_ns = gaps.span.back().end;
  }
  summary.span_ns = gaps.span_ns;
  summary.idle_ns = gaps.idle_ns;
  summary.busy_ns = gaps.span_ns - gaps.idle_ns;
  summary.gap_count = std::ssize(gaps.gaps);
  for (const Gap& gap : gaps.gaps) summary.longest_gap_ns = std::max(summary.longest_gap_ns, gap.length());
  for (const Summary& stretch : device.summaries) {
    summary.summarised_ns += stretch.length();
    summary.summarised_idle_ns += stretch.length() - std::clamp<Ns>(stretch.busy_ns, 0, stretch.length());
  }
  if (device.summaries.empty()) describe_startup(index, device, summary);
  if (!steps.starts.empty()) {
    summary.steps =
        StepSummary{steps.name, steps.from_ranges ? "range" : "gpu_work", std::ssize(steps.starts), steps.typical_ns};
  }
  return summary;
}

std::string verdict_of(const Report& report) {
  if (report.devices.empty()) return "no_gpu_data";
  const bool stalled = std::any_of(report.devices.begin(), report.devices.end(), [](const DeviceSummary& device) {
    return device.longest_gap_ns >= kLongGap || (device.idle_ns > 0 && device.idle_ns >= (device.span_ns + 49) / 50);
  });
  return stalled ? "stalled" : "healthy";
}

// Launches with no kernels at all mean that nothing was collected, not that the GPU was idle.
std::optional<std::string> missing_kernels_warning(const Trace& trace, const Names& names) {
  for (const Device& device : trace.devices) {
    const auto computes = [](const GpuWork& work) {
      return work.kind == WorkKind::kKernel || work.kind == WorkKind::kGraph;
    };
    if (std::any_of(device.work.begin(), device.work.end(), computes)) return std::nullopt;
  }
  int64_t launches = 0;
  for (const Thread& thread : trace.threads) {
    for (const CudaCall& call : thread.cuda_calls) launches += names[call] == Api::kLaunch ? 1 : 0;
  }
  if (launches == 0) return std::nullopt;
  return fmt::format(
      "The trace has {} but no kernels. Either they failed, or the profiler could not collect GPU "
      "activity, as under WSL or with a profiler older than the driver.",
      count_text(launches, "kernel launch"));
}

std::optional<std::string> cut_gaps_warning(const std::vector<DeviceGaps>& devices) {
  int64_t cut = 0;
  for (const DeviceGaps& device : devices) {
    for (const Gap& gap : device.gaps) {
      if (gap.length() < kMs || !device.device->summaries.empty()) continue;
      const Ns whole = device.device->work[gap.next].start - device.device->work[gap.previous].end;
      cut += whole - gap.length() >= whole / 10 ? 1 : 0;
    }
  }
  if (cut == 0) return std::nullopt;
  return fmt::format(
      "The part asked for cuts through {}. Only the time inside it counts, so the stalls are longer than shown.",
      count_text(cut, "gap"));
}

// With the kernels missing, every gap may have been full of them.
void doubt_all_findings(const std::string& why, Report& report) {
  report.warnings.push_back(why);
  for (Finding& finding : report.findings) {
    finding.confidence = name_of(Confidence::kLow);
    finding.expected_gain.reset();
  }
}

Report report_head(const Trace& trace) {
  Report report;
  report.source = trace.source;
  report.machine = trace.machine;
  report.origin_ns = std::to_string(trace.origin);
  report.warnings = trace.warnings;

  return report;
}

}  // namespace

Report analyze(const Trace& trace, const AnalysisOptions& options) {
  const Names names(trace);
  std::optional<IndexedTrace> indexed;
  std::vector<DeviceGaps> devices;
  parallel_do(options.jobs,
              {[&] { indexed.emplace(trace, names); }, [&] { devices = find_gaps(trace, options.scope); }});
  const IndexedTrace& index = *indexed;

  // What runs side by side below writes to different variables.
  Report report = report_head(trace);
  std::vector<Tally> tallies;
  std::vector<Steps> steps(devices.size());
  parallel_do(options.jobs, {[&] { tallies = regroup(index, tally_gaps(index, devices, options.jobs)); },
                             [&] {
                               report.observations = observe(trace, names, devices, options.kernel_profiles);
                               for (size_t i = 0; i < devices.size(); ++i) steps[i] = find_steps(trace, devices[i]);
                             }});
  report.devices.resize(devices.size());
  report.findings.resize(tallies.size());
  parallel_for(devices.size() + tallies.size(), options.jobs, [&](size_t i) {
    if (i < devices.size()) {
      report.devices[i] = summary_of(index, devices[i], steps[i]);
      report.devices[i].profile = profile_steps(trace, devices[i], steps[i], tallies, i);
      report.devices[i].overview = overview_of(devices[i], tallies, i, options.overview_bins);
    } else {
      report.findings[i - devices.size()] = describe(index, tallies[i - devices.size()], devices, steps);
    }
  });
  report.verdict = verdict_of(report);
  if (const auto warning = missing_kernels_warning(trace, names)) doubt_all_findings(*warning, report);
  if (const auto warning = cut_gaps_warning(devices)) report.warnings.push_back(*warning);
  report.missing_evidence = missing_evidence_for(trace, tallies, report);
  add_collectives(trace, devices, tallies, report);
  compare_own_devices(report, options.jobs);

  const GapList list(index, devices, tallies, options.min_gap, options.most_gaps, options.jobs);
  report.gaps = list.gaps();
  report.stories = list.stories(options.stories, options.longest_stories);
  add_work_to_overviews(trace, devices, options.overview_work, report);
  return report;
}

}  // namespace gapscope
