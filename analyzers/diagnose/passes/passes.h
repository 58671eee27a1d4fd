// The walk, and then the passes that may rename what it found. Nothing else changes a cause.
#pragma once

#include <vector>

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"

namespace gapscope {

// Replaces `slices` with ones that cover the gap exactly, in order of time. Safe for concurrent use.
void blame_gap(const IndexedTrace& index, const Device& device, const Gap& gap, std::vector<Slice>& slices);

// The same for the time before the device's first work.
std::vector<Slice> blame_startup(const IndexedTrace& index, const Device& device, Ns since);

// Runs the passes that need all of a tally's gaps.
void finish_tally(const IndexedTrace& index, Tally& tally);

}  // namespace gapscope
