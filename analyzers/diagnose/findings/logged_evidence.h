// What the program's log and markers say about a finding.
#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// The evidence for Basis::kLogged and Basis::kCorrelated.
std::string event_sentence(const Trace& trace, const Case& found);

// The other events that overlap a finding's gaps.
std::vector<Alternative> events_ruled_out(const IndexedTrace& index, const Case& found);

}  // namespace gapscope
