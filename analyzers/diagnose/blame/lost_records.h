#pragma once

#include "analyzers/diagnose/blame/host_walk.h"

namespace gapscope {

// Where the trace is known to be incomplete, a delay with no reason is more likely work that has no record.
void suspect_lost_records(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices);

}  // namespace gapscope
