#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Puts into a trace's report all that matching it with other ranks needs. `tallies` are those of its findings.
void add_collectives(const Trace& trace, const std::vector<DeviceGaps>& devices, const std::vector<Tally>& tallies,
                     Report& report);

}  // namespace gapscope
