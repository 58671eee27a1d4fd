#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// One act, such as a checkpoint, may stall in several ways. Says so in the largest finding of those that strike
// together.
void link_companions(const std::vector<Tally>& tallies, const std::vector<DeviceGaps>& devices, Report& report);

}  // namespace gapscope
