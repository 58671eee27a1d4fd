#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"

namespace gapscope {

// By what share throughput would rise without this loss. `span` is that of all devices.
double expected_gain_of(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device, Ns span);

}  // namespace gapscope
