#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// The sentences that say why we believe a finding, the strongest first.
std::vector<std::string> evidence_for(const IndexedTrace& index, const Case& found);

}  // namespace gapscope
