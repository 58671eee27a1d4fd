#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"

namespace gapscope {

// Joins the threads of a pool and the parts of one event, and ranks by time lost.
std::vector<Tally> regroup(const IndexedTrace& index, const std::vector<DeviceGaps>& devices,
                           std::vector<Tally> tallies);

}  // namespace gapscope
