// Findings that rest on the program's own words: its operators and Python frames, its log and its markers.
#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Names the Python function and line, or the operator, behind a finding, and puts the advice in the framework's terms.
void add_what_ranges_say(const IndexedTrace& index, const Tally& tally, Finding& finding);

// The evidence for Basis::kLogged and Basis::kCorrelated.
std::string event_sentence(const IndexedTrace& index, const Tally& tally);

// Rules out the other events that overlap a finding's gaps, and says no more of a logged event's thread than is known.
void add_what_events_say(const IndexedTrace& index, const Tally& tally, Finding& finding);

}  // namespace gapscope
