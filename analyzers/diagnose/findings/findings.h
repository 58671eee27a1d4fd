#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/diagnose/gaps/steps.h"
#include "analyzers/report/report.h"

namespace gapscope {

// A tally as the reader sees it. `steps` are those of `devices`, one for one.
Finding describe(const IndexedTrace& index, const Tally& tally, const std::vector<DeviceGaps>& devices,
                 const std::vector<Steps>& steps);

}  // namespace gapscope
