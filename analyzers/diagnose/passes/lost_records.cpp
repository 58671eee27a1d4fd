// Where the trace is known to be incomplete, a delay with no reason is more likely work that has no record.

#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {

void lost_records(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  for (Slice& slice : slices) {
    if (slice.confidence != Confidence::kLow || !may_rename(Renamer::kLostRecords, slice.cause)) continue;
    const CudaCall* launch = site.next != nullptr ? index.trace.launch_of(*site.next) : nullptr;
    if (launch == nullptr) return;
    const bool late_start = slice.basis == Basis::kLateStart || slice.basis == Basis::kFirstLaunch;
    // The trace has this launch, and yet lacks CUDA calls: events were taken out of it.
    const bool thinned = !index.trace.capabilities.has(Evidence::kCudaCalls);
    const bool graph_node = site.next->kind != WorkKind::kGraph && is_graph_launch(index.trace[launch->name]);
    if (thinned && (late_start || slice.cause == Cause::kUnknown)) {
      slice = {slice, Cause::kMissingRecords, Basis::kThinnedTrace, Confidence::kLow};
    } else if (graph_node && late_start) {
      slice = {slice, Cause::kMissingRecords, Basis::kInsideGraph, Confidence::kLow,
               Chain().then(hop_in(index.trace, site.launcher, *launch))};
    }
  }
}

}  // namespace gapscope
