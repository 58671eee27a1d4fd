#pragma once

#include "analyzers/diagnose/blame/gap_site.h"
#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/index/indexed_trace.h"

namespace gapscope {

// Why work that was already queued did not start during `part`.
void blame_device_side(const IndexedTrace& index, const GapSite& site, const Interval& part,
                       std::vector<Slice>& slices);

}  // namespace gapscope
