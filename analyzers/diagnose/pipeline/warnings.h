#pragma once

#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/diagnose/names/names.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Warns of whatever makes the findings less than they seem, and lowers their confidence where that is due.
void add_warnings(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices, Report& report);

}  // namespace gapscope
