#pragma once

#include <vector>

#include "analyzers/diagnose/blame/gap_site.h"
#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/index/indexed_trace.h"

namespace gapscope {

// Adds the slices that the rules for the host and the device name, and sets `site.late`. Within that part, brief steps
// are left open. Safe for concurrent use.
void walk_gap(const IndexedTrace& index, GapSite& site, std::vector<Slice>& slices);

}  // namespace gapscope
