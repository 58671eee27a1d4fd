// Whatever makes the findings less than they seem.
#pragma once

#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// Launches with no kernels at all mean that nothing was collected, not that the GPU was idle.
std::optional<std::string> missing_kernels_warning(const Trace& trace, const Names& names);

std::optional<std::string> cut_gaps_warning(const Trace& trace, const std::vector<DeviceGaps>& devices);

}  // namespace gapscope
