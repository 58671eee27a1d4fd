#include <fmt/core.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {

const Topic kLaunchBlocking = {
    "launch_blocking",
    "Every launch waits for its kernel",
    "With CUDA_LAUNCH_BLOCKING=1, often left over from debugging, each launch returns only when its kernel has "
    "finished, so the GPU idles between kernels.",
    "98% of a thread's kernels begin and end inside their own launch call. gapscope does not read the environment.",
    "A debugger or compute-sanitizer serialises launches in the same way.",
    "Unset CUDA_LAUNCH_BLOCKING: look in the shell, the job script, the container image and os.environ."};

namespace {

// A shorter kernel can finish before an ordinary launch returns.
constexpr Ns kTellingKernel = 20 * kUs;
constexpr int64_t kFewestTelling = 10;
constexpr double kNearlyAll = 0.98;

struct LaunchCounts {
  int64_t all = 0;
  int64_t waited = 0;
  int64_t telling = 0;
  Ns idle_after = 0;
};

bool was_waited_for(const Trace& trace, const GpuWork& work) {
  const CudaCall* call = trace.launch_of(work);
  return call != nullptr && work.kind == WorkKind::kKernel && call->start <= work.start && work.end <= call->end;
}

}  // namespace

std::optional<Observation> find_launch_blocking(const Trace& trace, const Names& names, const DeviceGaps& device) {
  const std::vector<GpuWork>& works = device.device->work;
  std::vector<LaunchCounts> by_thread(trace.threads.size());
  for (const GpuWork& work : works) {
    if (work.kind != WorkKind::kKernel || work.launcher == ThreadId::kNone) continue;
    if (names[*trace.launch_of(work)] != Api::kLaunch || overlapping(device.span, work).empty()) continue;
    LaunchCounts& counts = by_thread[static_cast<size_t>(work.launcher)];
    ++counts.all;
    if (!was_waited_for(trace, work)) continue;
    ++counts.waited;
    counts.telling += work.length() >= kTellingKernel ? 1 : 0;
  }
  const auto blocks = [](const LaunchCounts& counts) {
    return counts.telling >= kFewestTelling && share_of(counts.waited, counts.all) >= kNearlyAll;
  };
  if (std::none_of(by_thread.begin(), by_thread.end(), blocks)) return std::nullopt;

  // Only until the call returns, and while the next launch travels: the rest of a gap has causes of its own.
  for (const Gap& gap : device.gaps) {
    if (gap.next == Gap::kNoWork) continue;
    const GpuWork& before = works[gap.previous];
    if (!was_waited_for(trace, before)) continue;
    const CudaCall* next = trace.launch_of(works[gap.next]);
    const Interval between{trace.launch_of(before)->end, next != nullptr ? next->start : gap.end};
    by_thread[static_cast<size_t>(before.launcher)].idle_after += gap.length() - overlap(gap, between);
  }
  LaunchCounts total;
  size_t busiest = 0;
  for (size_t i = 0; i < by_thread.size(); ++i) {
    const LaunchCounts& counts = by_thread[i];
    if (!blocks(counts)) continue;
    if (total.all == 0 || counts.all > by_thread[busiest].all) busiest = i;
    total = {total.all + counts.all, total.waited + counts.waited, 0, total.idle_after + counts.idle_after};
  }

  const double share = share_of(total.idle_after, device.span_ns);
  Observation observation = observation_of(kLaunchBlocking);
  observation.summary = fmt::format(
      "Launches block, as with CUDA_LAUNCH_BLOCKING=1. That idles the GPU for at least {} ({} of the time).",
      duration_text(total.idle_after), percent_text(share));
  observation.headline = share >= kUnhealthyIdleShare;
  observation.cost_ns = total.idle_after;
  observation.culprit = actor_of(trace, static_cast<ThreadId>(busiest));
  observation.evidence = {fmt::format("{} of {} return only after their kernel has finished.",
                                      number_text(total.waited), count_text(total.all, "launch"))};
  observation.figures = {{"launch_count", total.all}, {"blocking_count", total.waited}};
  return observation;
}

}  // namespace gapscope
