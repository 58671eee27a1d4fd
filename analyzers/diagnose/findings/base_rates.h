// Compares what else happened during a finding's gaps with how often it happens outside them.
#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The runners-up, each with the reason that it lost.
std::vector<Alternative> alternatives_to(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device);

// Sentences on the culprit's call outside gaps, and on machine counters that stand out during them.
std::vector<std::string> base_rate_evidence(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device);

}  // namespace gapscope
