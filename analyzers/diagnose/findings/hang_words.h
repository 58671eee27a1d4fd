#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// One sentence for each wait along the way.
std::vector<std::string> hang_evidence(const IndexedTrace& index, const Standstill& hang);

StandstillSummary summary_of(const IndexedTrace& index, const Standstill& standstill);

}  // namespace gapscope
