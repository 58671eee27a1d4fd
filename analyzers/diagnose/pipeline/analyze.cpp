#include "analyzers/diagnose/pipeline/analyze.h"

#include <utility>

#include "analyzers/diagnose/breakdown/profile.h"
#include "analyzers/diagnose/findings/companions.h"
#include "analyzers/diagnose/findings/findings.h"
#include "analyzers/diagnose/findings/missing_evidence.h"
#include "analyzers/diagnose/findings/regroup.h"
#include "analyzers/diagnose/gaps/warm_up.h"
#include "analyzers/diagnose/observations/observations.h"
#include "analyzers/diagnose/pipeline/device_summary.h"
#include "analyzers/diagnose/pipeline/gap_list.h"
#include "analyzers/diagnose/pipeline/warnings.h"
#include "analyzers/diagnose/ranks/collectives.h"
#include "analyzers/diagnose/ranks/merge.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

struct Activity {
  std::vector<DeviceGaps> devices;
  std::vector<Steps> steps;
};

Activity find_activity(const Trace& trace, const AnalysisOptions& options) {
  std::vector<DeviceGaps> devices = find_gaps(trace, options.scope);
  std::vector<Steps> steps(devices.size());
  parallel_for(devices.size(), options.jobs, [&](size_t i) {
    steps[i] = find_steps(trace, devices[i]);
    devices[i].warm_up = find_warm_up(trace, devices[i], steps[i]);
  });
  if (options.skip_warm_up) {
    Scope steady = options.scope;
    for (const DeviceGaps& device : devices) steady.window.start = std::max(steady.window.start, device.warm_up.end);
    const std::vector<DeviceGaps> whole = std::exchange(devices, find_gaps(trace, steady));
    for (size_t i = 0; i < devices.size(); ++i) devices[i].skipped_ns = whole[i].span_ns - devices[i].span_ns;
  }
  return {std::move(devices), std::move(steps)};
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

  // Find the gaps.
  const Names names(trace);
  std::optional<IndexedTrace> index;
  Activity activity;
  parallel_do(jobs, {[&] { index.emplace(trace, names); }, [&] { activity = find_activity(trace, options); }});
  const std::vector<DeviceGaps>& devices = activity.devices;
  const std::vector<Steps>& steps = activity.steps;

  // Blame each, and add them up by cause and culprit.
  std::vector<Tally> tallies;
  parallel_do(jobs, {[&] { tallies = regroup(*index, tally_gaps(*index, devices, jobs)); },
                     [&] { report.observations = observe(trace, names, devices, options.kernel_profiles); }});

  // Put that into words and figures.
  for (size_t i = 0; i < devices.size(); ++i) report.devices.push_back(summary_of(*index, devices[i], steps[i]));
  report.verdict = verdict_of(report.devices);
  report.findings.resize(tallies.size());
  std::vector<std::function<void()>> tasks;
  for (size_t i = 0; i < devices.size(); ++i) {
    tasks.emplace_back([&, i] { report.devices[i].profile = profile_steps(trace, devices[i], steps[i], tallies, i); });
    tasks.emplace_back(
        [&, i] { report.devices[i].overview = overview_of(devices[i], tallies, i, options.overview_bins); });
  }
  for (size_t i = 0; i < tallies.size(); ++i) {
    tasks.emplace_back([&, i] { report.findings[i] = describe(*index, tallies[i], devices, steps); });
  }
  tasks.emplace_back([&] {
    const GapList list(*index, devices, tallies, options.min_gap, options.most_gaps, jobs);
    report.gaps = list.gaps();
    report.stories = list.stories(options.stories, options.longest_stories);
  });
  parallel_do(jobs, tasks);

  add_warnings(trace, names, devices, report);
  if (options.skip_warm_up && std::ranges::all_of(devices, [](const DeviceGaps& one) { return one.skipped_ns == 0; }))
    report.warnings.emplace_back("No warm-up stands out, so --skip-warm-up leaves nothing out; --from takes any time.");
  link_companions(tallies, devices, report);
  add_missing_evidence(trace, tallies, report);
  add_collectives(trace, devices, tallies, report);
  compare_own_devices(report, jobs);
  add_work_to_overviews(trace, devices, options.overview_work, report);
  return report;
}

}  // namespace gapscope
