#include "analyzers/diagnose/blame/lost_records.h"

namespace gapscope {

void suspect_lost_records(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  const CudaCall* launch = index.trace.launch_of(site.next);
  if (launch == nullptr) return;
  for (Slice& slice : slices) {
    if (slice.confidence != Confidence::kLow) continue;
    const bool late_start = slice.basis == Basis::kLateStart || slice.basis == Basis::kFirstLaunch;
    // The trace has this launch, and yet lacks CUDA calls: events were taken out of it.
    const bool thinned = index.trace.how_to_record.contains(Evidence::kCudaCalls);
    const bool graph_node = site.next.kind != WorkKind::kGraph && index.trace[launch->name].ends_with("GraphLaunch");
    if (thinned && (late_start || slice.cause == Cause::kUnknown)) {
      slice = {slice, Cause::kMissingRecords, Basis::kThinnedTrace, Confidence::kLow};
    } else if (graph_node && late_start) {
      slice = {slice, Cause::kMissingRecords, Basis::kInsideGraph, Confidence::kLow,
               Chain().then({site.next.launcher, launch->name})};
    }
  }
}

}  // namespace gapscope
