#pragma once

#include "analyzers/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// "AllReduce" for "ncclDevKernel_AllReduce_Sum_f32_RING_LL"; nothing for a kernel that is no collective.
std::optional<std::string> collective_named(std::string_view kernel);

// Puts into a trace's report all that matching it with other ranks needs. `tallies` are those of its findings.
void add_collectives(const Trace& trace, const std::vector<DeviceGaps>& devices, const std::vector<Tally>& tallies,
                     Report& report);

}  // namespace gapscope
