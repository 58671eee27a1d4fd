#include "analyzers/diagnose/blame/walk_gap.h"

#include "analyzers/diagnose/blame/device_side.h"
#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/blame/routine.h"
#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// Once queued, work starts within this time on an idle GPU.
constexpr Ns kNormalLatency = 100 * kUs;

// Most gaps are too short to hold anything worth naming, which spares millions of walks.
bool is_plainly_routine(const IndexedTrace& index, const GapSite& site) {
  if (site.gap.length() >= kNegligible || site.next->pageable || (site.previous != nullptr && site.previous->pageable))
    return false;
  const auto calls = overlapping(index.trace[site.launcher].cuda_calls, site.gap, site.next->launch);
  return std::none_of(calls.begin(), calls.end(),
                      [&](const CudaCall& call) { return index.names[call] == Api::kAlloc; });
}

// When the work was in the GPU's queue.
Ns queued_at(const IndexedTrace& index, const GapSite& site) {
  const CudaCall* launch = index.trace.launch_of(*site.next);
  if (launch == nullptr || site.next->kind == WorkKind::kMigration) return site.gap.start;
  // A blocking call queues its work at once, and then waits for it.
  const bool long_before = launch->start < site.gap.start - kNormalLatency && launch->end > site.next->start;
  if (long_before && site.gap.length() < kNormalLatency) return site.gap.start;
  return std::clamp(launch->end, site.gap.start, site.gap.end);
}

// Nothing was launched, so all of it is the host's.
void walk_unended_gap(const IndexedTrace& index, GapSite& site, std::vector<Slice>& slices) {
  if (site.launcher == ThreadId::kNone)
    return slices.push_back({site.gap, Cause::kUnknown, Basis::kNoLaunch, Confidence::kLow});
  site.late = site.gap;
  HostWalk(index, site, site.launcher, slices).walk(site.gap);
}

}  // namespace

void walk_gap(const IndexedTrace& index, GapSite& site, std::vector<Slice>& slices) {
  if (site.next == nullptr) return walk_unended_gap(index, site, slices);
  const Interval& gap = site.gap;
  const Ns queued = queued_at(index, site);
  const Interval unrecorded = site.launcher != ThreadId::kNone && gap.length() >= kBrief
                                  ? index.launches.unrecorded_work(*site.next, gap)
                                  : Interval{};
  if (queued == gap.start && unrecorded.empty()) return blame_device_side(index, site, gap, slices);
  if (is_plainly_routine(index, site)) return name_routine_cause(index, site, add_blank_slice(slices, gap));

  // The normal latency after a late launch belongs to whatever made it late.
  const bool held_back = gap.end - queued > kNormalLatency && unrecorded.end < gap.end;
  site.late = {gap.start, held_back ? std::max(queued, unrecorded.end) : gap.end};
  const HostWalk launcher(index, site, site.launcher, slices);
  if (unrecorded.empty()) {
    launcher.walk({gap.start, queued});
  } else {
    launcher.walk({gap.start, std::min(queued, unrecorded.start)});
    slices.push_back({unrecorded, Cause::kMissingRecords, Basis::kLaunchWithoutWork, Confidence::kMedium,
                      Chain().then({site.launcher})});
    launcher.walk({unrecorded.end, queued});
  }
  blame_device_side(index, site, {site.late.end, gap.end}, slices);
}

}  // namespace gapscope
