#pragma once

#include "analyzers/diagnose/blame/host_walk.h"

namespace gapscope {

// Why work that was already queued did not start during `part`.
void blame_device_side(const IndexedTrace& index, const GapSite& site, const Interval& part,
                       std::vector<Slice>& slices);

}  // namespace gapscope
