// What is slow or wasteful without leaving a gap.
#pragma once

#include <span>
#include <vector>

#include "analyzers/causes/cause.h"
#include "analyzers/gaps/gaps.h"
#include "analyzers/names/names.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Those that share the headline first, then by cost.
std::vector<Observation> observe(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices);

// One for each kind of observation.
std::span<const Topic> observation_topics();

}  // namespace gapscope
