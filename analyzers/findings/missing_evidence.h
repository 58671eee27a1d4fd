#pragma once

#include "analyzers/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// What would settle the findings that matter and are not certain. `tallies` are those of the report's findings.
std::vector<MissingEvidence> missing_evidence_for(const Trace& trace, const std::vector<Tally>& tallies,
                                                  const Report& report);

}  // namespace gapscope
