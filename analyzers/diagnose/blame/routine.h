#pragma once

#include "analyzers/diagnose/blame/gap_site.h"
#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/index/indexed_trace.h"

namespace gapscope {

// Picks the cause of a late launch that has nothing slow before it. It fills in a blank slice in place, since there are
// millions of these.
void name_routine_cause(const IndexedTrace& index, const GapSite& site, Slice& slice);

}  // namespace gapscope
