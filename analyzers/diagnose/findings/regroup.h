#pragma once

#include "analyzers/diagnose/findings/tally.h"

namespace gapscope {

// Names the causes that only many gaps together can show, joins the threads of a pool, and ranks by time lost.
std::vector<Tally> regroup(const IndexedTrace& index, std::vector<Tally> tallies);

}  // namespace gapscope
