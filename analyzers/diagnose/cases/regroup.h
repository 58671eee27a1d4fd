#pragma once

#include "analyzers/diagnose/blame/tally.h"

namespace gapscope {

// Joins the threads of a pool, and ranks by time lost.
std::vector<Tally> regroup(const IndexedTrace& index, std::vector<Tally> tallies);

}  // namespace gapscope
