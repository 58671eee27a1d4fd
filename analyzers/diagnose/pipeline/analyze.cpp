#include "analyzers/diagnose/pipeline/analyze.h"

#include <utility>

#include "analyzers/diagnose/breakdown/own_stacks.h"
#include "analyzers/diagnose/breakdown/profile.h"
#include "analyzers/diagnose/breakdown/worst_stall.h"
#include "analyzers/diagnose/cases/regroup.h"
#include "analyzers/diagnose/findings/findings.h"
#include "analyzers/diagnose/findings/hang_words.h"
#include "analyzers/diagnose/findings/missing_evidence.h"
#include "analyzers/diagnose/observations/observations.h"
#include "analyzers/diagnose/pipeline/device_summary.h"
#include "analyzers/diagnose/pipeline/gap_list.h"
#include "analyzers/diagnose/pipeline/warnings.h"
#include "analyzers/diagnose/ranks/collectives.h"
#include "analyzers/diagnose/ranks/merge.h"
#include "analyzers/diagnose/steps/warm_up.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

struct Activity {
  std::vector<DeviceGaps> devices;
  std::vector<Steps> steps;
};

Activity find_activity(const Trace& trace, const Names& names, const AnalysisOptions& options, bool hung) {
  Scope scope = options.scope;
  scope.hung = hung;
  std::vector<DeviceGaps> devices = find_gaps(trace, scope);
  std::vector<Steps> steps(devices.size());
  parallel_for(devices.size(), options.jobs, [&](size_t i) {
    if (trace.estimated) return;
    steps[i] = find_steps(trace, names, *devices[i].device);
    devices[i].warm_up = find_warm_up(trace, devices[i], steps[i]);
  });
  if (options.skip_warm_up) {
    Scope steady = scope;
    for (const DeviceGaps& device : devices) steady.window.start = std::max(steady.window.start, device.warm_up.end);
    const std::vector<DeviceGaps> whole = std::exchange(devices, find_gaps(trace, steady));
    for (size_t i = 0; i < devices.size(); ++i) devices[i].skipped_ns = whole[i].span_ns - devices[i].span_ns;
  }
  return {std::move(devices), std::move(steps)};
}

std::optional<int64_t> cycle_start_of(const Trace& trace, const Case& found) {
  if (found.hang == nullptr || found.cause != Cause::kDeadlock) return std::nullopt;
  const Trail& trail = found.hang->trail();
  if (!trail.cycle_start) return std::nullopt;
  const std::vector<Actor>& chain = found.figures.chain;
  const auto member = std::ranges::find(chain, trace[trail.stops[*trail.cycle_start].hop.thread].tid, &Actor::tid);
  return member != chain.end() ? std::optional(member - chain.begin()) : std::nullopt;
}

// Its words, and what the pictures need.
Finding finding_of(const IndexedTrace& index, const Case& found, Ns idle) {
  constexpr Ns kTooNarrowToDraw = 200;  // as a fraction of the idle time
  Finding finding = describe(index, found);
  finding.worst_stall = worst_stall_of(found);
  finding.cycle_start = cycle_start_of(index.trace, found);
  if (finding.lost_ns >= idle / kTooNarrowToDraw) finding.stacks = own_stacks_of(index, *found.tally);
  return finding;
}

}  // namespace

// The tasks of each parallel_do write to different variables.
Report analyze(const Trace& trace, const AnalysisOptions& options) {
  const unsigned jobs = options.jobs;
  Report report;
  report.source = trace.source;
  report.machine = trace.machine;
  report.origin_ns = std::to_string(trace.origin);
  report.warnings = trace.warnings;
  report.estimated = trace.estimated;

  // Find the gaps.
  const Names names(trace);
  std::optional<IndexedTrace> index;
  Activity activity;
  parallel_do(jobs,
              {[&] { index.emplace(trace, names); }, [&] { activity = find_activity(trace, names, options, false); }});
  const bool sees_the_end = !options.scope.range && options.scope.window.end >= trace.end.value_or(kForever);
  const std::optional<Standstill> standstill = sees_the_end ? find_standstill(*index) : std::nullopt;
  const Standstill* const hang = standstill && standstill->is_hang() ? &*standstill : nullptr;
  if (hang != nullptr) activity = find_activity(trace, names, options, true);
  const std::vector<DeviceGaps>& devices = activity.devices;
  const std::vector<Steps>& steps = activity.steps;

  // Blame each, and add them up by cause and culprit.
  const GapList list(devices, options.min_gap, options.most_gaps);
  Blamed blamed;
  const auto blame = [&] {
    blamed = tally_gaps(*index, devices, list.to_tell(options.stories, options.longest_stories), hang, jobs);
    blamed.tallies = regroup(*index, devices, std::move(blamed.tallies));
  };
  parallel_do(jobs, {blame, [&] {
                       if (!trace.estimated)
                         report.observations = observe(trace, names, devices, options.kernel_profiles);
                     }});
  const std::vector<Tally>& tallies = blamed.tallies;

  // Work out the figures.
  for (size_t i = 0; i < devices.size(); ++i) report.devices.push_back(summary_of(*index, devices[i], steps[i]));
  report.verdict = hang != nullptr ? "hung" : verdict_of(report.devices);
  const auto no_kernels = missing_kernels_warning(trace, names);
  std::vector<Case> cases;
  std::vector<std::function<void()>> tasks;
  tasks.emplace_back([&] {
    cases = cases_of(*index, tallies, {devices, steps, report, hang, no_kernels.has_value()}, jobs);
  });
  for (size_t i = 0; i < devices.size(); ++i) {
    tasks.emplace_back(
        [&, i] { report.devices[i].overview = overview_of(devices[i], tallies, i, options.overview_bins); });
  }
  tasks.emplace_back([&] { report.gaps = list.gaps(tallies); });
  parallel_do(jobs, tasks);

  // Put them into words.
  report.findings.resize(cases.size());
  parallel_for(cases.size(), jobs, [&](size_t i) {
    report.findings[i] =
        finding_of(*index, cases[i], cases[i].figures.warm_up ? report.idle_ns() : report.steady_idle_ns());
  });
  report.stories = list.stories(*index, blamed, report, options.stories, options.longest_stories);
  parallel_for(devices.size(), jobs, [&](size_t i) {
    std::vector<Ns> starts = starts_on_gpu(trace, *devices[i].device, steps[i]);
    const Phases phases = find_phases(*index, devices[i], i, steps[i], starts, cases, report.findings);
    report.devices[i].phases = summary_of(phases, devices[i]);
    report.devices[i].profile = profile_steps(trace, devices[i], steps[i], std::move(starts), phases, tallies, i);
  });
  if (standstill && !devices.empty()) report.standstill = summary_of(*index, *standstill);
  report.missing_evidence = missing_evidence(trace, cases);
  for (const auto& warning : {no_kernels, cut_gaps_warning(trace, devices)}) {
    if (warning) report.warnings.push_back(*warning);
  }
  if (options.skip_warm_up && std::ranges::all_of(devices, [](const DeviceGaps& one) { return one.skipped_ns == 0; }))
    report.warnings.emplace_back("No warm-up stands out, so --skip-warm-up leaves nothing out; --from takes any time.");
  add_collectives(trace, devices, tallies, report);
  compare_own_devices(report, jobs);
  add_work_to_overviews(trace, devices, options.overview_work, report);
  return report;
}

}  // namespace gapscope
