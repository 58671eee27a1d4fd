#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// What would settle the findings that matter and are not certain.
std::vector<MissingEvidence> missing_evidence(const Trace& trace, const std::vector<Case>& cases);

}  // namespace gapscope
