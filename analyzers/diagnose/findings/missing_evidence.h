#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// What would settle the findings that matter and are not certain. `tallies` are those of the report's findings.
void add_missing_evidence(const Trace& trace, const std::vector<Tally>& tallies, Report& report);

}  // namespace gapscope
